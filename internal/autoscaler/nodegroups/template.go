package nodegroups

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcedefaults "k8s.io/kubernetes/pkg/apis/resource/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

func newTemplate(name string, declared *apis.NodeTemplate) *scheduler.Template {
	if declared == nil {
		return nil
	}
	node := &v1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: declared.Labels},
		Spec:       v1.NodeSpec{Taints: declared.Taints},
		Status:     v1.NodeStatus{Capacity: declared.Capacity, Allocatable: declared.Allocatable},
	}
	objects.DefaultNode(node)
	template := &scheduler.Template{Node: node}
	for _, driver := range slices.Sorted(maps.Keys(declared.AttachLimits)) {
		template.CSINode = kube.WithCSIDriver(template.CSINode, driver, int(declared.AttachLimits[driver]))
	}
	poolSizes := map[[2]string]int64{}
	for i, spec := range declared.ResourceSlices {
		slice := &resourceapi.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(i)}, Spec: *spec.DeepCopy()}
		slice.Spec.NodeName = &node.Name
		slice.Spec.NodeSelector = nil
		slice.Spec.AllNodes = nil
		slice.Spec.PerDeviceNodeSelection = nil
		slice.Spec.Pool = resourceapi.ResourcePool{Name: cmp.Or(spec.Pool.Name, "pool")}
		resourcedefaults.SetObjectDefaults_ResourceSlice(slice)
		poolSizes[[2]string{spec.Driver, slice.Spec.Pool.Name}]++
		template.ResourceSlices = append(template.ResourceSlices, slice)
	}
	for _, slice := range template.ResourceSlices {
		slice.Spec.Pool.ResourceSliceCount = poolSizes[[2]string{slice.Spec.Driver, slice.Spec.Pool.Name}]
	}
	return template
}
