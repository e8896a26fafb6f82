package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// AskKey finds the same Ask in another version of the input.
type AskKey struct {
	Kind string
	// Workload is namespace/name, as for its pods.
	Workload string
}

// Ask is what one workload asks for.
type Ask struct {
	// Origin is the input's object.
	Origin   *objects.Entry
	Template *v1.PodTemplateSpec
	Replicas int
	// Dormant means that the template makes no pod today, and will later.
	Dormant bool
}

// Asks has every workload, and the pods without a controller.
func (ws *Workloads) Asks() map[AskKey]Ask {
	asks := map[AskKey]Ask{}
	for _, w := range slices.Concat(ws.list, ws.dormant) {
		asks[w.askKey()] = w.ask()
	}
	for pod, entry := range objects.Each[*v1.Pod](ws.store) {
		if len(pod.OwnerReferences) > 0 {
			continue
		}
		key := AskKey{"Pod", kube.Workload(pod)}
		ask := asks[key]
		if ask.Origin == nil || entry.IsManifest() && !ask.Origin.IsManifest() {
			ask.Origin = entry
			ask.Template = &v1.PodTemplateSpec{Spec: pod.Spec}
		}
		ask.Replicas++
		asks[key] = ask
	}
	return asks
}

func (w *workload) askKey() AskKey {
	if w.origin.Kind == "CronJob" { // The name of its Job depends on the other Jobs.
		return AskKey{w.origin.Kind, w.origin.Name()}
	}
	return AskKey{w.kind, w.String()}
}

func (w *workload) ask() Ask {
	replicas := w.replicas
	if w.dormancy == whenScaledUp || w.dormancy != "" && w.kind == "DaemonSet" {
		replicas = 1
	}
	return Ask{w.origin, w.template, replicas, w.dormancy != ""}
}
