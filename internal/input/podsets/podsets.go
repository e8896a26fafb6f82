// Package podsets reads which pods an object of another project's kind makes, as a WorkloadKind says.
package podsets

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// Workload is what a WorkloadKind finds in one object. Captures store it, so its JSON may only gain fields.
type Workload struct {
	Scalable bool `json:"scalable,omitempty"`
	// Scale is nil if the object leaves it out.
	Scale       *int32 `json:"scale,omitempty"`
	MaxScale    *int32 `json:"maxScale,omitempty"`
	Suspended   bool   `json:"suspended,omitempty"`
	Finished    bool   `json:"finished,omitempty"`
	Unsupported string `json:"unsupported,omitempty"`
	Sets        []Set  `json:"podSets,omitempty"`
}

// Set is a group of equal pods.
type Set struct {
	Name          string                                     `json:"name,omitempty"`
	Count         int32                                      `json:"count"`
	Template      *v1.PodTemplateSpec                        `json:"template,omitempty"`
	TemplateFrom  *autoscalingv1.CrossVersionObjectReference `json:"templateFrom,omitempty"`
	Labels        map[string]string                          `json:"labels,omitempty"`
	RollingUpdate *appsv1.RollingUpdateDeployment            `json:"rollingUpdate,omitempty"`
	BlueGreen     bool                                       `json:"blueGreen,omitempty"`

	// WithAdditions is the template for new pods. It is nil if that is Template.
	WithAdditions    *v1.PodTemplateSpec `json:"withAdditions,omitempty"`
	AntiAffinity     *AntiAffinity       `json:"antiAffinity,omitempty"`
	ShardLabel       string              `json:"shardLabel,omitempty"`
	KeepsSurplus     bool                `json:"keepsSurplus,omitempty"`
	ReplacesFinished bool                `json:"replacesFinished,omitempty"`
}

// AntiAffinity keeps a rollout's new pods off the nodes of the old ones. With a weight it is only preferred.
type AntiAffinity struct {
	Weight *int32 `json:"weight,omitempty"`
}

//go:embed kinds.yaml
var table []byte

// BuiltIn lists the kinds that need no WorkloadKind in the input.
var BuiltIn = sync.OnceValue(func() (kinds []*apis.WorkloadKind) {
	utilruntime.Must(yaml.Unmarshal(table, &kinds))
	return kinds
})

// Evaluate returns the JSON of an object's Workload, which the caller must check as it would any input.
func Evaluate(kind *apis.WorkloadKindSpec, object map[string]any) ([]byte, error) {
	e := &evaluation{variables: map[string]any{}}
	for _, name := range []string{"metadata", "spec", "status"} {
		part, _ := withoutNulls(object[name]).(map[string]any)
		e.variables[name] = part
	}
	var sets []map[string]any
	for i := range kind.PodSets {
		sets = append(sets, e.sets(&kind.PodSets[i])...)
	}
	workload := map[string]any{
		"scalable": kind.Scale != "", "scale": e.value(kind.Scale), "suspended": e.value(kind.Suspended), "finished": e.value(kind.Finished),
		"maxScale": e.value(kind.MaxScale), "unsupported": e.value(kind.Unsupported), "podSets": sets,
	}
	if e.err != nil {
		return nil, e.err
	}
	return json.Marshal(workload)
}

func (e *evaluation) sets(set *apis.PodSet) (sets []map[string]any) {
	listed := e.value(cmp.Or(set.ForEach, "[0]"))
	items, isList := listed.([]any)
	if !isList && listed != nil {
		e.fail(set.ForEach, errors.New("this is not a list"))
	}
	e.setCount += len(items)
	if e.setCount > maxSets {
		e.fail(set.ForEach, errTooManySets)
		return nil
	}
	for _, item := range items {
		e.variables["item"] = item
		count := e.value(set.Count)
		if count == nil {
			count = 1
		}
		template, _ := e.patched(e.value(set.Template), set.Patches)
		withAdditions, added := e.patched(runtime.DeepCopyJSONValue(template), set.Additions)
		if !added {
			withAdditions = nil
		}
		sets = append(sets, map[string]any{
			"name": e.value(set.Name), "count": count, "template": template, "templateFrom": e.value(set.TemplateFrom),
			"labels": e.value(set.Labels), "rollingUpdate": e.value(set.RollingUpdate), "blueGreen": e.value(set.BlueGreen),
			"withAdditions": withAdditions, "antiAffinity": e.value(set.AntiAffinity), "shardLabel": e.value(set.ShardLabel),
			"keepsSurplus": e.value(set.KeepsSurplus), "replacesFinished": e.value(set.ReplacesFinished),
		})
	}
	// A list that was made from a map is in no fixed order.
	slices.SortStableFunc(sets, func(a, b map[string]any) int { return cmp.Compare(fmt.Sprint(a["name"]), fmt.Sprint(b["name"])) })
	return sets
}

// patched may write to the given template.
func (e *evaluation) patched(template any, patches []string) (_ any, changed bool) {
	for _, expression := range patches {
		original, isMap := template.(map[string]any)
		if patch, _ := e.value(expression).(map[string]any); isMap && len(patch) > 0 {
			merged, err := strategicpatch.StrategicMergeMapPatch(original, patch, v1.PodTemplateSpec{})
			template = map[string]any(merged)
			changed = true
			e.fail(expression, err)
		}
	}
	return template, changed
}

// withoutNulls drops null fields in place, as an API server does.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	case map[string]any:
		for key, child := range value {
			if withoutNulls(child) == nil {
				delete(value, key)
			}
		}
	}
	return value
}
