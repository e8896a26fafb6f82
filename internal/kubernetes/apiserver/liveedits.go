package apiserver

import (
	"reflect"
	"regexp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// liveEditsDigest is the value of objects.LiveEditsAnnotation. It is empty if a capture hides no edit.
func liveEditsDigest(live *objects.Entry, original []byte) string {
	template := objects.AnyTemplateOf(live.Object)
	if template == nil {
		return ""
	}
	if hasDigest(template) {
		return live.Object.GetAnnotations()[objects.LiveEditsAnnotation]
	}
	_, alone, err := lastAppliedTo(live, original)
	if err != nil || hiddenDigest(alone) == hiddenDigest(live) {
		return ""
	}
	return hiddenDigest(alone)
}

// hiddenDigest covers the part of a workload's pod spec that a capture leaves out.
func hiddenDigest(entry *objects.Entry) string {
	whole := objects.AnyTemplateOf(entry.Object).Spec.DeepCopy()
	hidden := *whole
	for podField, kept := range reflect.ValueOf(objects.SlimSpec(whole)).Fields() {
		if !kept.IsZero() {
			reflect.ValueOf(&hidden).Elem().FieldByIndex(podField.Index).SetZero()
		}
	}

	hidden.ServiceAccountName = ""
	hidden.DeprecatedServiceAccount = ""
	hidden.Volumes = slices.DeleteFunc(whole.Volumes, func(volume v1.Volume) bool { return kube.AffectsScheduling(&volume) })
	hidden.Containers = whole.Containers
	hidden.InitContainers = whole.InitContainers
	for container := range kube.Containers(&hidden) {
		container.Image = ""
		container.ImagePullPolicy = "" // Its default follows the image.
		container.Resources = v1.ResourceRequirements{}
	}
	return objects.TemplateDigest(&v1.PodTemplateSpec{Spec: hidden})
}

// doubtLiveEdits is for a manifest that changes the part of a captured template which was also edited on the cluster.
func (a *applier) doubtLiveEdits(entry, live *objects.Entry) {
	applied := live.Deployed().Object.GetAnnotations()[objects.LiveEditsAnnotation]
	template := objects.AnyTemplateOf(entry.Object)
	if applied == "" || template == nil || hasDigest(template) || isSketch(entry) || hiddenDigest(entry) == applied {
		return
	}
	a.diagnostics.Add(entry.Diagnose(diag.NotSimulated, "",
		"was edited on the cluster in fields that a capture leaves out, so the API server may refuse the merge; give the dump itself"))
}

// hiddenFields are those that a manifest may leave for the live object to complete, and that a capture leaves out.
var hiddenFields = regexp.MustCompile(`\.(volumeMounts|volumeDevices|volumes|env|\w+Probe|lifecycle|securityContext)\b`)

func mayBeMendedByLiveEdits(err *field.Error, live *objects.Entry) bool {
	if live == nil || live.Deployed().Object.GetAnnotations()[objects.LiveEditsAnnotation] == "" {
		return false
	}
	return (err.Type == field.ErrorTypeNotFound || err.Type == field.ErrorTypeRequired) && hiddenFields.MatchString(err.Field)
}
