package controllers

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// WhatIf changes what the workloads ask for.
type WhatIf struct {
	Scale []Scale
	// HPA is "min" or "max" to put every HorizontalPodAutoscaler's target at that bound.
	HPA string
	// CronJobs starts one Job of each CronJob that is not suspended.
	CronJobs bool
	// Buffers says whether CapacityBuffers ask for pods, and how.
	Buffers BufferOptions
	// Now is the time at which it is asked.
	Now time.Time
}

// Scale sets a workload's replicas, whatever an HPA says.
type Scale struct {
	// Kind is as typed for kubectl. Namespace may be empty if the name is in only one.
	Kind, Namespace, Name string
	Replicas              int
}

var scalableKinds = map[string]string{
	"deploy": "Deployment", "deployment": "Deployment", "deployments": "Deployment",
	"sts": "StatefulSet", "statefulset": "StatefulSet", "statefulsets": "StatefulSet",
	"rs": "ReplicaSet", "replicaset": "ReplicaSet", "replicasets": "ReplicaSet",
	"ro": "Rollout", "lws": "LeaderWorkerSet", "prom": "Prometheus", "am": "Alertmanager",
}

// scales has the number that kubectl scale would set, for each workload that has one.
func (l *loader) scales() map[objectKey]*int {
	scales := map[objectKey]*int{}
	for _, w := range l.list {
		if objects.ReplicasOf(w.object()) != nil {
			scales[w.objectKey] = &w.replicas
		}
	}
	for _, c := range l.customs {
		if c.wanted.Scalable {
			scales[c.objectKey] = &c.scale
		}
	}
	return scales
}

func (l *loader) applyWhatIf(whatIf WhatIf) error {
	if !slices.Contains([]string{"", "min", "max"}, whatIf.HPA) {
		return fmt.Errorf("--hpa %s: want min or max", whatIf.HPA)
	}
	l.applyAutoscalers(whatIf.HPA)
	if whatIf.CronJobs && l.activeJobs == nil {
		l.diagnostics.Add(diag.NoEffect.New(diag.Flag("cronjobs"), "--cronjobs has no effect: the input has no CronJob that is not suspended"))
	}
	var errs []error
	for _, scale := range whatIf.Scale {
		if err := l.applyScale(scale); err != nil {
			errs = append(errs, fmt.Errorf("--scale %s: %w", path.Join(scale.Kind, scale.Namespace, scale.Name), err))
		}
	}
	return errors.Join(errs...)
}

func (l *loader) applyScale(scale Scale) error {
	typed, _, _ := strings.Cut(strings.ToLower(scale.Kind), ".")
	kind := scalableKinds[typed]
	for _, c := range l.customs {
		if c.wanted.Scalable && (typed == strings.ToLower(c.kind) || typed == c.plural) {
			kind = c.kind
		}
	}
	if kind == "" {
		return errors.New("only a deployment, statefulset or replicaset can be scaled, or another kind in the input that has a scale")
	} else if scale.Replicas < 0 || scale.Replicas > objects.MaxPods {
		return fmt.Errorf("replicas must be between 0 and %d", objects.MaxPods)
	}
	var namespaces []string
	for key, replicas := range l.scales() {
		if key.kind == kind && key.name == scale.Name && (scale.Namespace == "" || scale.Namespace == key.namespace) {
			*replicas = scale.Replicas
			namespaces = append(namespaces, key.namespace)
		}
	}
	slices.Sort(namespaces)
	if len(namespaces) == 0 {
		return fmt.Errorf("the input has no such %s", kind)
	} else if len(namespaces) > 1 {
		return fmt.Errorf("there is one in each of %s; write KIND/NAMESPACE/NAME", strings.Join(namespaces, ", "))
	}
	return nil
}
