package objects

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/kubernetes/scheme"
	appsdefaults "k8s.io/kubernetes/pkg/apis/apps/v1"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/core/validation"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/podsets"
)

// Custom is an object of a kind that has no Go type here. It is kept because a WorkloadKind may come later in the input.
type Custom struct {
	Raw
	// Captured is the podsets.Workload that a capture writes in the place of spec and status.
	Captured jsontext.Value `json:"scaleupsim/workload,omitempty"`
}

func isCustom(object any) bool {
	_, is := object.(*Custom)
	return is
}

// CapturedField is the name of Custom.Captured in a file.
const CapturedField = apis.Group + "/workload"

// custom reads an object of a kind that is not in our table. It counts as passed over unless a built-in WorkloadKind describes it.
func (in *inspection) custom(t manifest.TypeMeta) {
	gvk := schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
	harmless := isHarmless(gvk.GroupKind())
	if harmless && scheme.Scheme.Recognizes(gvk) { // Secrets are among these, and must not stay in memory.
		in.passedOver = t.Kind
		return
	}
	in.read(kindOf[Custom](gvk.Group, t.Kind, namespaced, nil, nil))
	if findWorkloadKind(podsets.BuiltIn(), gvk.Group, t.Kind) != nil {
		return
	}
	if problems := in.problems; len(problems) > 0 { // It may play no part, so it does not stop the run.
		in.decoded = decoded{}
		if !harmless && t.APIVersion != "" {
			in.warnAt(diag.InvalidManifest, problems[0])
			in.warnings[0].Topic += digest(in.source.JSON) // Nothing else would tell a diff that it has changed.
		}
	}
	if in.entry != nil && in.entry.FromCluster && isReplicationController(gvk.Group, t.Kind) { // Scale-down reads it.
		return
	}
	in.passedOver = t.Kind
}

func (in *inspection) workloadKind(kind *apis.WorkloadKind) {
	in.refuseAll(podsets.Check(&kind.Spec, specPath))
}

func findWorkloadKind(kinds []*apis.WorkloadKind, group, kind string) *apis.WorkloadKind {
	for _, k := range slices.Backward(kinds) {
		if k.Spec.Group == group && k.Spec.Kind == kind {
			return k
		}
	}
	return nil
}

// WorkloadKindOf is nil if neither the input nor the built-in table describes the kind of a Custom object.
func (s *Store) WorkloadKindOf(entry *Entry) *apis.WorkloadKind {
	return findWorkloadKind(slices.Concat(podsets.BuiltIn(), s.workloadKinds), entry.Group, entry.Kind)
}

// PodSetsOf returns the defaulted and checked pod sets of a Custom object. Bad input is a manifest.Problems.
func PodSetsOf(entry *Entry, kind *apis.WorkloadKind, diagnostics *diag.List) (*podsets.Workload, error) {
	object := entry.Object.(*Custom)
	text := []byte(object.Captured)
	if len(text) == 0 {
		var whole map[string]any
		err := kubejson.Unmarshal(object.JSON, &whole)
		if err == nil {
			whole["metadata"] = map[string]any{"name": object.Name, "namespace": object.Namespace, "labels": object.Labels, "annotations": object.Annotations}
			if entry.FromCluster {
				whole["metadata"].(map[string]any)["uid"] = string(object.UID)
			}
			text, err = podsets.Evaluate(&kind.Spec, whole)
		}
		if err != nil {
			return nil, manifest.Problems{entry.Problemf("", "its pods cannot be read: %v", err)}
		}
	}
	in := &inspection{decoded: decoded{entry: entry}, source: &manifest.Object{Position: entry.At}, kind: entry.Kind, name: entry.String()}
	workload := &podsets.Workload{}
	if err := in.unmarshalAroundUnread(text, workload, lenient); err != nil {
		in.refuse(DescribeError(err))
	} else {
		in.podSets(workload)
	}
	diagnostics.Add(in.warnings...)
	return workload, manifest.Problems(in.problems).Err()
}

func (in *inspection) podSets(workload *podsets.Workload) {
	if workload.Scale != nil {
		in.refuseAll(validation.ValidateNonnegativeField(int64(*workload.Scale), field.NewPath("scale")))
	}
	if workload.MaxScale != nil {
		in.refuseAll(validation.ValidateNonnegativeField(int64(*workload.MaxScale), field.NewPath("maxScale")))
	}
	for i := range workload.Sets {
		set := &workload.Sets[i]
		path := field.NewPath("podSets").Index(i)
		if set.Name != "" {
			path = field.NewPath("podSets").Key(set.Name)
		}
		in.refuseAll(validation.ValidateNonnegativeField(int64(set.Count), path.Child("count")))
		if slices.ContainsFunc(workload.Sets[:i], func(other podsets.Set) bool { return other.Name == set.Name }) {
			in.refuse(path.String(), fmt.Sprintf("two pod sets have the name %q", set.Name))
		}
		if set.RollingUpdate != nil {
			deployment := &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Strategy: appsv1.DeploymentStrategy{RollingUpdate: set.RollingUpdate}}}
			appsdefaults.SetDefaults_Deployment(deployment)
			in.deploymentStrategy(&deployment.Spec.Strategy)
		}
		switch {
		case set.TemplateFrom != nil:
			set.Template = nil
			set.WithAdditions = nil
		case set.Template == nil:
			in.refuse(path.Child("template").String(), "missing")
		default:
			in.podSetTemplate(set.Template, path.Child("template"))
		}
		if set.WithAdditions != nil && len(in.problems) == 0 { // It would repeat the template's problems.
			in.podSetTemplate(set.WithAdditions, path.Child("template"))
		}
		if avoid := set.AntiAffinity; avoid != nil && avoid.Weight != nil && (*avoid.Weight < 1 || *avoid.Weight > 100) {
			in.refuse(path.Child("antiAffinity", "weight").String(), "must be in the range 1-100")
		}
	}
}

func (in *inspection) podSetTemplate(template *v1.PodTemplateSpec, path *field.Path) {
	holder := &v1.PodTemplate{Template: *template}
	coredefaults.SetObjectDefaults_PodTemplate(holder)
	*template = holder.Template
	in.checkTemplate(template, path)
}
