package controllers

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// WhatIf changes what the workloads ask for.
type WhatIf struct {
	Scale []Scale
	// HPA is "min" or "max" to put every HorizontalPodAutoscaler's target at that bound.
	HPA string
	// Load, unless zero, multiplies the replicas of those targets.
	Load float64
	// JobTime, unless zero, is how long each pod of a Job runs.
	JobTime time.Duration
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

func (l *loader) applyWhatIf(whatIf WhatIf) error {
	if !slices.Contains([]string{"", "min", "max"}, whatIf.HPA) {
		return fmt.Errorf("--hpa %s: want min or max", whatIf.HPA)
	}
	l.jobTime = whatIf.JobTime
	l.listTargets()
	l.applyAutoscalers(whatIf)
	if whatIf.CronJobs && l.activeJobs == nil {
		l.diagnostics.Add(diag.NoEffect.New(diag.Flag("cronjobs"), "--cronjobs has no effect: the input has no CronJob that is not suspended"))
	}
	var errs []error
	for _, scale := range whatIf.Scale {
		if err := l.applyScale(scale); err != nil {
			errs = append(errs, fmt.Errorf("--scale %s: %w", path.Join(scale.Kind, scale.Namespace, scale.Name), err))
		}
	}
	l.warnOfHeldTargets()
	return errors.Join(errs...)
}

func (l *loader) applyScale(scale Scale) error {
	target, err := l.Target(scale.Kind, scale.Namespace, scale.Name)
	if err != nil {
		return err
	}
	if scale.Replicas < 0 || scale.Replicas > objects.MaxPods {
		return fmt.Errorf("replicas must be between 0 and %d", objects.MaxPods)
	}
	*target.replicas = scale.Replicas
	target.Wanted = 0
	return nil
}
