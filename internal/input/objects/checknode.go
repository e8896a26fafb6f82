package objects

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/util/taints"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

func (in *inspection) node(node *v1.Node) {
	for _, condition := range node.Status.Conditions {
		in.noteTime(condition.LastTransitionTime)
		in.noteTime(condition.LastHeartbeatTime)
	}
	slimNode(node)
	if !in.entry.FromCluster {
		in.refuseAll(metav1validation.ValidateLabels(node.Labels, field.NewPath("metadata", "labels")))
	}
	in.checkTaints(node.Spec.Taints, specPath.Child("taints"))
	in.checkAmounts(node.Status.Capacity, field.NewPath("status", "capacity"))
	in.checkAmounts(node.Status.Allocatable, field.NewPath("status", "allocatable"))
	DefaultNode(node)
}

// DefaultNode adds what a kubelet would: a pod limit, allocatable and the basic labels.
func DefaultNode(node *v1.Node) {
	status := &node.Status
	// A node written with allocatable alone has at least that capacity.
	status.Capacity = withDefaults(status.Capacity, status.Allocatable, v1.ResourceList{v1.ResourcePods: resource.MustParse("110")})
	status.Allocatable = withDefaults(status.Allocatable, status.Capacity)
	node.Labels = withDefaults(node.Labels, map[string]string{v1.LabelHostname: node.Name, v1.LabelOSStable: "linux", v1.LabelArchStable: "amd64"})
}

// withDefaults returns a new map, in which an earlier layer wins.
func withDefaults[M ~map[K]V, K comparable, V any](layers ...M) M {
	merged := M{}
	for _, layer := range slices.Backward(layers) {
		maps.Copy(merged, layer)
	}
	return merged
}

func (in *inspection) nodeGroup(group *apis.NodeGroup) {
	spec := &group.Spec
	in.notNegative(&spec.MinSize, "minSize")
	in.notNegative(spec.MaxSize, "maxSize")
	in.notNegative(spec.TargetSize, "targetSize")
	if spec.MaxSize == nil {
		rest := *spec
		rest.PricePerHour = nil
		rest.ScaleDown = nil
		if rest.InstanceType != "" {
			rest.InstanceType = ""
			rest.Zone = ""
			rest.Template = nil
		}
		if !reflect.ValueOf(rest).IsZero() || reflect.ValueOf(*spec).IsZero() {
			in.refuse("spec.maxSize", "missing; only a NodeGroup that adds just an instanceType, a pricePerHour or scaleDown can do without")
		}
	} else if *spec.MaxSize >= 0 && spec.MinSize > *spec.MaxSize {
		in.refuse("spec.minSize", fmt.Sprintf("%d is above maxSize, %d", spec.MinSize, *spec.MaxSize))
	}
	if spec.State != "" {
		oneOf(in, spec.State, "state", "Ready", "Backoff", "Unhealthy")
	}
	if spec.PricePerHour != nil && (*spec.PricePerHour < 0 || *spec.PricePerHour > 1e12) {
		in.refuse("spec.pricePerHour", "must be between 0 and 1e12")
	}
	in.checkDuration(spec.BootTime, "spec.bootTime")
	if options := spec.ScaleDown; options != nil {
		in.checkShare(options.UtilizationThreshold, "spec.scaleDown.utilizationThreshold")
		in.checkShare(options.GPUUtilizationThreshold, "spec.scaleDown.gpuUtilizationThreshold")
		in.checkDuration(options.UnneededTime, "spec.scaleDown.unneededTime")
		in.checkDuration(options.UnreadyTime, "spec.scaleDown.unreadyTime")
	}
	in.refuseAll(metav1validation.ValidateLabels(spec.NodeSelector, specPath.Child("nodeSelector")))
	if spec.Zone != "" && spec.InstanceType == "" {
		in.refuse("spec.zone", "needs an instanceType; a template gives its zone in the label "+v1.LabelTopologyZone)
	}
	if template := spec.Template; template != nil {
		in.nodeTemplate(template, specPath.Child("template"))
		if len(template.Capacity)+len(template.Allocatable) == 0 && spec.InstanceType == "" {
			in.refuse("spec.template.capacity", "missing: give at least cpu and memory, or an instanceType")
		}
	}
}

func (in *inspection) checkDuration(duration *metav1.Duration, path string) {
	if duration != nil && duration.Duration < 0 {
		in.refuse(path, "must be zero or more")
	}
}

func (in *inspection) checkShare(share *float64, path string) {
	if share != nil && (*share < 0 || *share > 1) {
		in.refuse(path, "must be between 0 and 1")
	}
}

func (in *inspection) nodeTemplate(template *apis.NodeTemplate, path *field.Path) {
	in.refuseAll(metav1validation.ValidateLabels(template.Labels, path.Child("labels")))
	in.checkTaints(template.Taints, path.Child("taints"))
	in.checkAmounts(template.Capacity, path.Child("capacity"))
	in.checkAmounts(template.Allocatable, path.Child("allocatable"))
	for _, name := range slices.Sorted(maps.Keys(template.Allocatable)) {
		if capacity, has := template.Capacity[name]; has && capacity.Cmp(template.Allocatable[name]) < 0 {
			in.warn(path.Child("allocatable", string(name)).String(), "is above the capacity")
		}
	}
	for _, driver := range slices.Sorted(maps.Keys(template.AttachLimits)) {
		if template.AttachLimits[driver] < 0 {
			in.refuse(path.Child("attachLimits", driver).String(), "must be zero or more")
		}
	}
	for i, slice := range template.ResourceSlices {
		if slice.Driver == "" {
			in.refuse(path.Child("resourceSlices").Index(i).Child("driver").String(), "missing")
		}
	}
}

func (in *inspection) checkTaints(list []v1.Taint, path *field.Path) {
	for i, taint := range list {
		if taint.Effect == "" {
			in.refuse(path.Index(i).Child("effect").String(), "missing: want NoSchedule, PreferNoSchedule or NoExecute")
		} else if err := taints.CheckTaintValidation(taint); err != nil {
			in.refuse(path.Index(i).String(), err.Error())
		}
	}
}

func (in *inspection) checkAmounts(list v1.ResourceList, path *field.Path) {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		if amount := list[name]; amount.Sign() < 0 {
			in.refuse(path.Child(string(name)).String(), amount.String()+" must not be negative")
		}
	}
	in.warnOfUnits(list, path)
}
