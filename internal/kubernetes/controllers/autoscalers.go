package controllers

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// podAutoscaler is an HPA, a ScaledObject, or an object that scales itself.
type podAutoscaler struct {
	entry       *objects.Entry
	target      objectKey
	least, most int
	atZero      atZero
}

// atZero says what becomes of a target that has no replicas.
type atZero int

const (
	// parked was scaled to zero by hand, which turns its HPA off.
	parked atZero = iota
	// idle stays there until load comes.
	idle
	// raised goes to the minimum.
	raised
)

// podAutoscalers leaves out the HPA of a ScaledObject's target, which KEDA writes from it.
func (l *loader) podAutoscalers() (list []podAutoscaler) {
	byKEDA := map[objectKey]bool{}
	for scaled, entry := range objects.Each[*objects.ScaledObject](l.store) {
		target := objectKey{scaled.Spec.ScaleTargetRef.Kind, scaled.Namespace, scaled.Spec.ScaleTargetRef.Name}
		byKEDA[target] = true
		if least, most, held := scaled.Bounds(); held {
			state := raised
			if scaled.MayIdle() {
				state = idle
			}
			list = append(list, podAutoscaler{entry, target, least, most, state})
		}
	}
	for hpa, entry := range objects.Each[*objects.HorizontalPodAutoscaler](l.store) {
		if target := (objectKey{hpa.Spec.ScaleTargetRef.Kind, hpa.Namespace, hpa.Spec.ScaleTargetRef.Name}); !byKEDA[target] {
			list = append(list, podAutoscaler{entry, target, int(ptr.Deref(hpa.Spec.MinReplicas, 1)), int(hpa.Spec.MaxReplicas), atZeroUnder(entry)})
		}
	}
	for _, c := range l.customs {
		if most := c.wanted.MaxScale; most != nil {
			list = append(list, podAutoscaler{c.entry, c.objectKey, min(c.scale, int(*most)), int(*most), raised})
		}
	}
	return list
}

// atZeroUnder takes a target for idle if its HPA, or the ScaledObject that wrote it, may have brought it to zero.
func atZeroUnder(entry *objects.Entry) atZero {
	for _, version := range []*objects.Entry{entry, entry.Deployed()} {
		hpa := version.Object.(*objects.HorizontalPodAutoscaler)
		owner := metav1.GetControllerOfNoCopy(hpa)
		if ptr.Deref(hpa.Spec.MinReplicas, 1) == 0 || owner != nil && owner.Kind == "ScaledObject" {
			return idle
		}
	}
	return parked
}

func (l *loader) applyAutoscalers(bound string) {
	autoscalers := l.podAutoscalers()
	scales := l.scales()
	for _, a := range autoscalers {
		l.autoscaled.Insert(a.target)
		switch replicas := scales[a.target]; {
		case replicas == nil && a.least > 1 && !a.entry.Created:
			l.noteLeftOut(a.entry, "asks for at least %d pods of %s %s, which is not a workload in its namespace of the input", a.least, a.target.kind, a.target.name)
		case replicas == nil:
			if bound != "" {
				l.diagnostics.Add(a.entry.Diagnose(diag.NotSimulated, "spec.scaleTargetRef",
					"%s %s is not a workload in the input, so --hpa does not scale it", a.target.kind, a.target.name))
			}
		case *replicas == 0 && a.atZero == parked:
			if bound != "" {
				l.diagnostics.Add(a.entry.Diagnose(diag.Simulated, "spec.scaleTargetRef",
					"%s %s is at 0 replicas, which turns its HPA off, so --hpa does not scale it", a.target.kind, a.target.name))
			}
		case bound == "min":
			*replicas = a.least
		case bound == "max":
			*replicas = a.most
		case *replicas > 0 || a.atZero == raised:
			*replicas = min(max(*replicas, a.least), a.most)
			l.warnOfResetReplicas(l.byOwner[a.target], a.most)
		}
	}
	if bound != "" && len(autoscalers) == 0 {
		l.diagnostics.Add(diag.NoEffect.New(diag.Flag("hpa"), "--hpa has no effect: the input has no HorizontalPodAutoscaler"))
	}
}

// warnOfResetReplicas is for a manifest that undoes what an HPA has added. w is nil or a pod set for another kind.
func (l *loader) warnOfResetReplicas(w *workload, most int) {
	if w == nil || w.isPodSet || !w.deployed().Created {
		return
	}
	running := int(*objects.ReplicasOf(w.deployed().Object))
	if w.replicas >= min(running, most) {
		return
	}
	kind := diag.NotSimulated
	relabelled := *objects.TemplateOf(w.deployed().Object)
	relabelled.Labels = w.template.Labels               // A label may hold the version.
	if objects.ScheduleAlike(&relabelled, w.template) { // The pods that come back fit where they were.
		kind = diag.Simulated
	}
	l.diagnostics.Add(w.entry.Diagnose(kind, "spec.replicas", "takes it from %d pods down to %d, which its HPA will undo "+
		"if the load stays; leave replicas out of the manifest to simulate them all", running, w.replicas))
}
