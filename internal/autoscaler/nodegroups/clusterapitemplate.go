package nodegroups

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/kubernetes/pkg/util/taints"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// scalableReader reads annotations, and gathers what is wrong with them.
type scalableReader struct {
	entry       *objects.Entry
	annotations map[string]string
	release     releases.Release
	defaultArch string
	problems    manifest.Problems
}

func (r *scalableReader) refuse(key, message string) {
	r.problems = append(r.problems, r.entry.Problemf("metadata.annotations["+key+"]", "%q %s", r.annotations[key], message))
}

func (r *scalableReader) count(key string) int {
	number, err := strconv.ParseUint(cmp.Or(r.annotations[key], "0"), 10, 31)
	if err != nil {
		r.refuse(key, "is not a whole number, zero or more")
		return 0
	}
	return int(number)
}

// template is nil unless the annotations or the infrastructure template give cpu and memory.
func (r *scalableReader) template(id string, scalable *Scalable, infrastructure Infrastructure) *scheduler.Template {
	machine := &scalable.Spec.Template.Spec
	declared := &apis.NodeTemplate{Labels: r.labels(machine.Metadata.Labels, infrastructure), Capacity: r.capacity(infrastructure.Status.Capacity)}
	if r.entry.Group == OpenShiftGroup || r.release.Has(releases.ClusterAPIMachineTaints) {
		declared.Taints = machine.Taints
	}
	if declared.Capacity.Cpu().IsZero() || declared.Capacity.Memory().IsZero() {
		return nil
	}
	for text := range strings.FieldsFuncSeq(r.annotations[capacityPrefix+"taints"], func(c rune) bool { return c == ',' }) {
		parsed, _, err := taints.ParseTaints([]string{text})
		if err != nil || len(parsed) == 0 {
			r.refuse(capacityPrefix+"taints", "is not a list of KEY=VALUE:EFFECT")
			break
		}
		declared.Taints, _ = taints.DeleteTaint(declared.Taints, &parsed[0])
		declared.Taints = append(declared.Taints, parsed[0])
	}
	if driver := r.annotations[capacityPrefix+"dra-driver"]; driver != "" {
		declared.ResourceSlices = []resourceapi.ResourceSliceSpec{{Driver: driver, Devices: r.gpuDevices()}}
	}
	declared.AttachLimits = r.attachLimits()
	template := newTemplate(id, declared)
	template.Pods = []*v1.Pod{kubeProxy(id)}
	return template
}

// openShiftCapacity has the annotations that OpenShift's controllers put on a MachineSet.
var openShiftCapacity = []struct {
	key, suffix string
	name        v1.ResourceName
}{{"/vCPU", "", v1.ResourceCPU}, {"/memoryMb", "Mi", v1.ResourceMemory}, {"/GPU", "", "nvidia.com/gpu"}}

// managedLabel matches the labels that Cluster API copies from a Machine to its node.
var managedLabel = regexp.MustCompile(`^(node-role\.kubernetes\.io|([^/]+\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))(/|$)`)

func (r *scalableReader) labels(ofMachine map[string]string, infrastructure Infrastructure) map[string]string {
	labels := map[string]string{v1.LabelArchStable: cmp.Or(r.defaultArch, "amd64")}
	if info := infrastructure.Status.NodeInfo; r.release.Has(releases.ClusterAPINodeInfo) {
		labels[v1.LabelArchStable] = cmp.Or(info.Architecture, labels[v1.LabelArchStable])
		labels[v1.LabelOSStable] = cmp.Or(info.OperatingSystem, "linux")
	}
	for key, value := range ofMachine {
		if r.entry.Group == OpenShiftGroup || r.release.Has(releases.ClusterAPIMachineLabels) && managedLabel.MatchString(key) {
			labels[key] = value
		}
	}
	for pair := range strings.SplitSeq(r.annotations[capacityPrefix+"labels"], ",") {
		if key, value, found := strings.Cut(pair, "="); found {
			labels[key] = value
		}
	}
	return labels
}

// capacity lays the annotations over what the infrastructure template reports.
func (r *scalableReader) capacity(reported map[v1.ResourceName]jsontext.Value) v1.ResourceList {
	capacity := v1.ResourceList{}
	for name, text := range reported {
		if amount, err := objects.ParseQuantity(strings.Trim(string(text), `"`)); err == nil && amount.Sign() > 0 && name != v1.ResourcePods { // The autoscaler too passes over the rest.
			capacity[name] = amount
		}
	}
	for _, unit := range openShiftCapacity {
		if count := r.count(OpenShiftGroup + unit.key); count > 0 {
			capacity[unit.name] = resource.MustParse(strconv.Itoa(count) + unit.suffix)
		}
	}
	read := func(key string, name v1.ResourceName) {
		amount, err := objects.ParseQuantity(cmp.Or(r.annotations[capacityPrefix+key], "0"))
		if err != nil || amount.Sign() < 0 {
			r.refuse(capacityPrefix+key, "is not a quantity such as 4 or 16Gi")
		} else if name != "" && !amount.IsZero() {
			capacity[name] = amount
		}
	}
	read("cpu", v1.ResourceCPU)
	read("memory", v1.ResourceMemory)
	read("ephemeral-disk", v1.ResourceEphemeralStorage)
	read("maxPods", v1.ResourcePods)
	read("gpu-count", v1.ResourceName(r.annotations[capacityPrefix+"gpu-type"]))
	return capacity
}

// attachLimits passes over an entry that is not DRIVER=LIMIT, as the autoscaler does.
func (r *scalableReader) attachLimits() map[string]int32 {
	limits := map[string]int32{}
	for pair := range strings.SplitSeq(r.annotations[capacityPrefix+"csi-driver"], ",") {
		driver, text, _ := strings.Cut(pair, "=")
		if limit, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32); err == nil && limit >= 0 && strings.TrimSpace(driver) != "" {
			limits[strings.TrimSpace(driver)] = int32(limit)
		}
	}
	return limits
}

func (r *scalableReader) gpuDevices() []resourceapi.Device {
	count := r.count(capacityPrefix + "gpu-count")
	if count > resourceapi.ResourceSliceMaxDevices {
		r.refuse(capacityPrefix+"gpu-count", "is more devices than a ResourceSlice holds")
		return nil
	}
	devices := make([]resourceapi.Device, count)
	for i := range devices {
		devices[i].Name = "gpu-" + strconv.Itoa(i)
		devices[i].Attributes = map[resourceapi.QualifiedName]resourceapi.DeviceAttribute{"type": {StringValue: new("gpu")}}
	}
	return devices
}
