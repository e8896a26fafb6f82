package run

import (
	"context"
	"errors"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/progress"
)

// Reach says whether the targets of the HPAs can have their maxReplicas.
type Reach struct {
	// Status passes only if each can, while the others stay as they are. Together is that of all at once.
	Status, Together verdict.Status
	Runs             int
}

// Reach tells of each of the Autoscaled targets that falls short, from several goroutines, so that no run has to be kept.
func (p *Prepared) Reach(ctx context.Context, gates verdict.Gates, fallsShort func(*Headroom)) (*Reach, error) {
	targets := p.Source.Workloads.Autoscaled()
	if len(targets) == 0 {
		return nil, errors.New("the input has no HorizontalPodAutoscaler or ScaledObject with a target; name a workload, as in deployment/shop/web")
	}
	t, err := newTrials(ctx, p, gates)
	if err != nil {
		return nil, err
	}
	current, err := t.asItIs(ctx)
	if err != nil {
		return nil, err
	}

	meter := progress.Of(ctx)
	meter.Begin("searching")
	sieve := &sieve{trials: t, meter: meter}
	if !current.Holds {
		sieve.floor = current
	}
	together, err := sieve.sift(progress.Muted(ctx), targets)
	if err != nil {
		return nil, err
	}
	suspects := slices.DeleteFunc(targets, func(target *controllers.Target) bool {
		return !slices.Contains(sieve.suspects, target) && !current.Blames(target.String()) && !p.needsOtherPods(target)
	})

	parts := make([]verdict.Part, len(suspects))
	err = progress.Each(ctx, "workload", len(suspects), t.base.Options.Workers, func(ctx context.Context, i int) error {
		found, err := searchUpToMaximum(ctx, t, suspects[i], current)
		if err != nil {
			return err
		}
		parts[i].Status = found.Status
		if found.Beyond != nil {
			fallsShort(found)
		}
		return nil
	})

	parts = append(parts, verdict.Part{Status: current.Status}, verdict.Part{Status: sieve.doubts})
	for _, name := range p.Source.Workloads.MissingTargets() {
		doubt := diag.NotSimulated.New(diag.Subject{Kind: "HorizontalPodAutoscaler", Name: name}, "%s is the target of an HPA, and is not a workload in the input", name)
		parts = append(parts, verdict.Part{Status: verdict.OfDiagnostic(doubt, t.gates)})
	}
	status := verdict.OfSeries(parts, t.gates, func([]string) string { return "" })
	return &Reach{Status: status, Together: together, Runs: t.base.Options.Runs}, err
}

// needsOtherPods is true of a target that may reach its maximum only because others are at theirs.
func (p *Prepared) needsOtherPods(target *controllers.Target) bool {
	pod := p.Source.Workloads.PodOf(target)
	return pod == nil || len(kube.RequiredAffinity(&pod.Spec)) > 0
}

func atMaximum(target *controllers.Target) int { return max(target.MaxReplicas, target.Replicas()) }

// searchUpToMaximum explains the run at the maximum, so that a fix gets it there.
func searchUpToMaximum(ctx context.Context, t trials, target *controllers.Target, current *Trial) (*Headroom, error) {
	s := &search{trials: t, target: target, bound: atMaximum(target), shouldReachBound: true, trying: func(int) {}}
	if err := s.from(ctx, current, s.bound); err != nil {
		return nil, err
	}
	if s.atBound == nil {
		full, err := s.scaled(ctx, scaling{target, s.bound})
		if err != nil {
			return nil, err
		}
		s.atBound = full
	}
	s.beyond = nil
	s.note(s.bound, s.atBound)
	return s.explain(ctx)
}

// sieve spares most targets a run of their own: those that reach their maximum together also do so alone.
type sieve struct {
	trials
	meter    *progress.Meter
	runs     int
	suspects []*controllers.Target
	// doubts are those that the gates let pass in the runs that held.
	doubts verdict.Status
}

// sift returns the verdict on all of them together.
func (s *sieve) sift(ctx context.Context, targets []*controllers.Target) (verdict.Status, error) {
	var scalings []scaling
	for _, target := range targets {
		scalings = append(scalings, scaling{target, atMaximum(target)})
	}
	s.runs++
	s.meter.Step("run %d, with %d workloads at their maximum", s.runs, len(targets))
	trial, err := s.scaled(ctx, scalings...)
	if err != nil {
		return verdict.Status{}, err
	}
	if trial.Holds {
		s.doubts.Reasons = append(s.doubts.Reasons, trial.Against.Reasons...)
		return trial.Status, nil
	}

	var others []*controllers.Target
	for _, target := range targets {
		if len(targets) == 1 || trial.Blames(target.String()) {
			s.suspects = append(s.suspects, target)
		} else {
			others = append(others, target)
		}
	}
	size := len(targets)
	if len(others) == len(targets) { // The run does not say whose doing it is.
		size = (size + 1) / 2
	}
	for part := range slices.Chunk(others, size) {
		if _, err := s.sift(ctx, part); err != nil {
			return verdict.Status{}, err
		}
	}
	return trial.Status, nil
}
