package controllers

import (
	"fmt"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/words"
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

func (l *loader) applyAutoscalers(whatIf WhatIf) {
	flag := ""
	if whatIf.HPA != "" {
		flag = "hpa"
	} else if whatIf.Load > 0 {
		flag = "load"
	}

	autoscalers := l.podAutoscalers()
	for _, a := range autoscalers {
		l.autoscaled.Insert(a.target)
		target := l.targets[a.target]
		if target == nil {
			l.noteMissingTarget(a, flag)
			continue
		}
		target.Autoscaled = true
		target.MaxReplicas = a.most

		switch replicas := target.replicas; {
		case *replicas == 0 && a.atZero == parked:
			if flag != "" {
				l.diagnostics.Add(a.entry.Diagnose(diag.Simulated, "spec.scaleTargetRef",
					"%s %s is at 0 replicas, which turns its HPA off, so --%s does not scale it", a.target.kind, a.target.name, flag))
			}
		case whatIf.HPA == "min":
			*replicas = a.least
		case whatIf.HPA == "max":
			*replicas = a.most
		default:
			if *replicas > 0 || a.atZero == raised {
				*replicas = a.within(*replicas)
				l.warnOfResetReplicas(l.byOwner[a.target], a.most)
			}
			l.applyLoad(a, target, whatIf.Load)
		}
	}
	if flag != "" && len(autoscalers) == 0 {
		l.diagnostics.Add(diag.NoEffect.New(diag.Flag(flag), "--%s has no effect: the input has no HorizontalPodAutoscaler", flag))
	}
}

func (a podAutoscaler) within(replicas int) int { return min(max(replicas, a.least), a.most) }

// noteMissingTarget takes the what-if flag that would have scaled it, if any.
func (l *loader) noteMissingTarget(a podAutoscaler, flag string) {
	l.missingTargets = append(l.missingTargets, a.target.kind+" "+a.target.namespace+"/"+a.target.name)
	if a.least > 1 && !a.entry.FromCluster {
		l.noteLeftOut(a.entry, "asks for at least %d pods of %s %s, which is not a workload in its namespace of the input", a.least, a.target.kind, a.target.name)
	} else if flag != "" {
		l.diagnostics.Add(a.entry.Diagnose(diag.NotSimulated, "spec.scaleTargetRef",
			"%s %s is not a workload in the input, so --%s does not scale it", a.target.kind, a.target.name, flag))
	}
}

// applyLoad does nothing for a factor of zero.
func (l *loader) applyLoad(a podAutoscaler, target *Target, factor float64) {
	if factor == 0 {
		return
	}
	if *target.replicas == 0 {
		l.diagnostics.Add(a.entry.Diagnose(diag.Simulated, "spec.scaleTargetRef",
			"%s %s is idle at 0 replicas, so --load leaves it there; --scale gives it some", a.target.kind, a.target.name))
		return
	}

	// In binary, 1.1 times 50 is a little over 55.
	const slack = 1 - 1e-12
	wanted := math.Ceil(float64(*target.replicas) * factor * slack)
	target.Wanted = int(min(wanted, math.MaxInt32))
	*target.replicas = a.within(target.Wanted)
}

// A warning names this many of the targets that their maximum holds.
const mostHeld = 10

func (l *loader) warnOfHeldTargets() {
	var held []string
	for _, target := range l.Autoscaled() {
		if target.IsHeld() {
			held = append(held, fmt.Sprintf("%s at %d of the %d wanted", target, target.MaxReplicas, target.Wanted))
		}
	}
	if len(held) > 0 {
		l.diagnostics.Add(diag.Simulated.New(diag.Flag("load"), "--load: held by their maximum: %s", words.Some(held, mostHeld)))
	}
}

// warnOfResetReplicas is for a manifest that undoes what an HPA has added. w is nil or a pod set for another kind.
func (l *loader) warnOfResetReplicas(w *workload, most int) {
	if w == nil || w.isPodSet || !w.deployed().FromCluster {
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
