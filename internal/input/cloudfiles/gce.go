package cloudfiles

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// gceMachineType is an item of gcloud compute machine-types list.
type gceMachineType struct {
	Name, Architecture  string
	GuestCPUs, MemoryMB int32
	Accelerators        []struct {
		GuestAcceleratorType  string
		GuestAcceleratorCount int32
	}
}

// Older lists have no architecture.
var gceArmFamily = regexp.MustCompile(`^([a-z]\da|a4x)-`)

func (m *gceMachineType) addTo(file *File, _ []byte) {
	t := instances.Type{
		Cloud: instances.GCE, Name: m.Name, CPUs: int64(m.GuestCPUs), MemoryMiB: int64(m.MemoryMB), Arm: m.Architecture == "ARM64" || gceArmFamily.MatchString(m.Name),
	}
	if gpu := first(m.Accelerators); strings.HasPrefix(gpu.GuestAcceleratorType, "nvidia-") {
		t.GPUs = int64(gpu.GuestAcceleratorCount)
		t.GPUType = gpu.GuestAcceleratorType
	}
	file.Types = append(file.Types, t)
}

// InstanceTemplate is what the autoscaler reads from one of Google Cloud's for scale-down.
type InstanceTemplate struct {
	// Name is also that of the groups that use it, less their -grp. Pool is set on GKE.
	Name string `json:"name"`
	Pool string `json:"pool,omitzero"`
	// Options are keyed like the tags that hold them elsewhere.
	Options map[string]string `json:"options,omitempty"`
}

// gceTemplate is an item of gcloud compute instance-templates list, and Terraform's google_compute_instance_template.
type gceTemplate struct {
	Name, NamePrefix string
	Metadata         scalars
	Properties       struct{ Metadata struct{ Items []tag } }
}

var (
	optionsInKubeEnv = regexp.MustCompile(`[\s;'"]autoscaling_options=([^\s;'"]*)`)
	poolInKubeEnv    = regexp.MustCompile(regexp.QuoteMeta(GKEPoolLabel) + `=([\w-]+)`)
)

func (t *gceTemplate) addTo(file *File, _ []byte) {
	kubeEnv := string(t.Metadata["kube-env"])
	for _, item := range t.Properties.Metadata.Items {
		if item.Key == "kube-env" {
			kubeEnv = string(item.Value)
		}
	}

	template := InstanceTemplate{Name: cmp.Or(t.Name, strings.TrimSuffix(t.NamePrefix, "-")), Pool: submatch(poolInKubeEnv, kubeEnv)}
	for option := range strings.SplitSeq(submatch(optionsInKubeEnv, kubeEnv), ",") {
		name, value, _ := strings.Cut(option, "=")
		if slices.Contains(scaleDownTags, OptionTag+name) {
			template.Options = with(template.Options, OptionTag+name, value)
		}
	}
	if len(template.Options) > 0 {
		file.InstanceTemplates = append(file.InstanceTemplates, template)
	}
}
