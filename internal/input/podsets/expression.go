package podsets

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.OptionalTypes(), ext.Strings(), ext.Math(),
		cel.Variable("metadata", cel.DynType), cel.Variable("spec", cel.DynType), cel.Variable("status", cel.DynType), cel.Variable("item", cel.DynType))
})

// programs is keyed by expression, since compiling one costs far more than running it.
var programs sync.Map

func compile(expression string) (cel.Program, error) {
	if program, found := programs.Load(expression); found {
		return program.(cel.Program), nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, fmt.Errorf("invalid CEL: %s", issues.Errors()[0].Message)
	}
	program, err := env.Program(tree, cel.CostLimit(maxCost), cel.CostTracking(&library.CostEstimator{}))
	if err == nil {
		programs.Store(expression, program)
	}
	return program, err
}

// Check finds what is wrong with a WorkloadKind before any object is read by it.
func Check(kind *apis.WorkloadKindSpec, path *field.Path) (errs field.ErrorList) {
	check := func(at *field.Path, expression string) {
		if expression == "" {
			return
		}
		if _, err := compile(expression); err != nil {
			errs = append(errs, field.Invalid(at, expression, err.Error()))
		}
	}
	if kind.Kind == "" {
		errs = append(errs, field.Required(path.Child("kind"), ""))
	}
	if strings.Contains(kind.Group, "/") {
		errs = append(errs, field.Invalid(path.Child("group"), kind.Group, "leave the version out"))
	}
	if kind.PodSets == nil {
		errs = append(errs, field.Required(path.Child("podSets"), "write [] for a kind that makes no pods"))
	}
	for _, f := range [][2]string{
		{"scale", kind.Scale}, {"maxScale", kind.MaxScale}, {"suspended", kind.Suspended}, {"finished", kind.Finished}, {"unsupported", kind.Unsupported},
	} {
		check(path.Child(f[0]), f[1])
	}
	for i, set := range kind.PodSets {
		at := path.Child("podSets").Index(i)
		if set.Template == "" && set.TemplateFrom == "" {
			errs = append(errs, field.Required(at.Child("template"), ""))
		}
		for _, f := range [][2]string{
			{"forEach", set.ForEach}, {"name", set.Name}, {"count", set.Count}, {"template", set.Template},
			{"templateFrom", set.TemplateFrom}, {"labels", set.Labels}, {"rollingUpdate", set.RollingUpdate}, {"blueGreen", set.BlueGreen},
			{"antiAffinity", set.AntiAffinity}, {"shardLabel", set.ShardLabel}, {"keepsSurplus", set.KeepsSurplus}, {"replacesFinished", set.ReplacesFinished},
		} {
			check(at.Child(f[0]), f[1])
		}
		for j, patch := range set.Patches {
			check(at.Child("patches").Index(j), patch)
		}
		for j, patch := range set.Additions {
			check(at.Child("additions").Index(j), patch)
		}
	}
	return errs
}

// evaluation runs expressions over one object, and keeps the first error.
type evaluation struct {
	variables map[string]any
	err       error
	// cost and setCount are the totals so far.
	cost     uint64
	setCount int
}

func (e *evaluation) fail(expression string, err error) {
	if e.err == nil && err != nil {
		e.err = fmt.Errorf("%.80s: %w", strings.Join(strings.Fields(expression), " "), err)
	}
}

// value is decoded JSON. It is nil for no expression, for an optional without a value, and after an error.
func (e *evaluation) value(expression string) any {
	if expression == "" || e.err != nil {
		return nil
	}
	value, err := e.run(expression)
	e.fail(expression, err)
	return value
}

func (e *evaluation) run(expression string) (value any, err error) {
	program, err := compile(expression)
	if err != nil {
		return nil, err
	}
	result, details, err := program.Eval(e.variables)
	if err := e.charge(result, details); err != nil {
		return nil, err
	}
	if optional, is := result.(*types.Optional); err != nil || is && !optional.HasValue() {
		return nil, err
	}
	native, err := result.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if err != nil {
		return nil, err
	}
	text, err := native.(*structpb.Value).MarshalJSON()
	if err == nil {
		err = json.Unmarshal(text, &value) // Whole numbers become integers again.
	}
	return value, err
}
