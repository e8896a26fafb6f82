package run

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync/atomic"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/fix"
	"github.com/scaleupsim/scaleupsim/internal/analysis/headroom"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/progress"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// MostReplicas ends a search. Kubernetes supports no more pods in a cluster.
const MostReplicas = 150_000

// Headroom is how far one workload can grow.
type Headroom struct {
	Target *controllers.Target
	// Status is no Pass if the cluster is not well at Most, if today's replicas do not fit, or if a doubt ended the search.
	Status verdict.Status
	// LeavesAside means that the cluster does not pass even with no replica. A count then holds if it makes nothing worse.
	LeavesAside           bool
	OnExistingNodes, Most int
	// AtMost is the run with that many. Beyond is one with more, and is nil if the search reached its bound.
	AtMost, Beyond *Trial
	// Explained has Beyond's stuck pods and their fixes. It is nil if that was not simulated.
	Explained *Outcome
	// QuotaFixes are for the pods that a ResourceQuota refuses.
	QuotaFixes []result.Fix
}

// Headroom searches with and without scale-up, side by side.
func (p *Prepared) Headroom(ctx context.Context, name apiserver.Target, gates verdict.Gates) (*Headroom, error) {
	target, err := p.Source.Workloads.Target(name.Kind, name.Namespace, name.Name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Join(name.Kind, name.Namespace, name.Name), err)
	}
	growing, err := newTrials(ctx, p, gates)
	if err != nil {
		return nil, err
	}
	frozen := growing
	frozen.frozen = true

	meter := progress.Of(ctx)
	meter.Begin("searching")
	var runs atomic.Int64
	trying := func(replicas int) { meter.Step("run %d, with %s", runs.Add(1), words.Count(replicas, "replica")) }
	bound := max(MostReplicas, target.Replicas())
	searches := []*search{
		{trials: growing, target: target, bound: bound, trying: trying},
		{trials: frozen, target: target, bound: bound, trying: trying},
	}
	err = progress.Each(progress.Muted(ctx), "search", len(searches), growing.base.Options.Workers, func(ctx context.Context, i int) error {
		return searches[i].fromFreeRoom(ctx)
	})
	if err != nil {
		return nil, err
	}

	found, err := searches[0].explain(ctx)
	found.OnExistingNodes = min(searches[1].most, found.Most)
	return found, err
}

// search looks for the most replicas of one workload that hold, up to a bound.
type search struct {
	trials
	target *controllers.Target
	bound  int
	// shouldReachBound makes a failure of falling short of it.
	shouldReachBound bool
	trying           func(replicas int)

	// current has today's replicas.
	current *Trial
	// atMost holds, and beyond does not.
	most, tooMany  int
	atMost, beyond *Trial
	// atBound is set once that has been tried.
	atBound *Trial
}

// fromFreeRoom first tries one replica more than there seems to be room for.
func (s *search) fromFreeRoom(ctx context.Context) error {
	s.trying(s.target.Replicas())
	current, err := s.asItIs(ctx)
	if err != nil {
		return err
	}
	room := 0
	if pod := s.base.Source.Workloads.PodOf(s.target); pod != nil {
		room = headroom.FreeRoom(current.History, pod, s.mayFill)
	}
	return s.from(ctx, current, s.target.Replicas()+room+1)
}

// mayFill is false for a group whose growth a gate or a doubt is likely to stop long before its maximum.
func (s *search) mayFill(group string) bool {
	if s.gates.MaxNewNodes != nil || s.gates.MaxHourlyCost != nil || slices.Contains(s.gates.FailOn, verdict.FailOnScaleUp) {
		return false
	}
	doubts := func(d diag.Diagnostic) bool {
		return d.Kind.Bears() && d.Kind.Counts(diag.IfItsGroupGrows) && slices.Contains(d.Subjects, diag.NodeGroup(group))
	}
	return s.gates.AllowIncomplete || !slices.ContainsFunc(s.base.Diagnostics, doubts)
}

// from takes the run with today's replicas, and the count to try first if that holds.
func (s *search) from(ctx context.Context, current *Trial, first int) (err error) {
	s.tooMany = s.bound + 1
	s.current = current
	if !current.Holds {
		if err := s.findFloor(ctx); err != nil {
			return err
		}
	}
	if answer := s.note(s.target.Replicas(), s.current); !answer.Holds {
		first = answer.Guess
	}

	try := func(replicas int) (headroom.Answer, error) {
		s.trying(replicas)
		trial, err := s.scaled(ctx, scaling{s.target, replicas})
		if err != nil {
			return headroom.Answer{}, err
		}
		return s.note(replicas, trial), nil
	}
	_, err = headroom.Search{Holds: s.most, Fails: s.tooMany, First: first, Try: try}.Largest()
	return err
}

// findFloor runs the cluster without the workload, to tell what is its doing.
func (s *search) findFloor(ctx context.Context) error {
	s.trying(0)
	none, err := s.scaled(ctx, scaling{s.target, 0})
	if err != nil {
		return err
	}
	s.atMost = none
	if none.Holds || none.Finished == nil {
		return nil
	}
	s.floor = none
	s.current, err = s.judged(ctx, s.current.Finished, s.current.Status)
	return err
}

func (s *search) note(replicas int, trial *Trial) headroom.Answer {
	if replicas == s.bound {
		s.atBound = trial
	}
	if trial.Holds {
		s.most = replicas
		s.atMost = trial
		return headroom.Answer{Holds: true}
	}

	s.tooMany = replicas
	s.beyond = trial
	if trial.Finished == nil {
		return headroom.Answer{Guess: -1}
	}
	return headroom.Answer{Guess: headroom.Placed(trial.worst(), s.target.String(), replicas)}
}

// explain says what stops the run that is beyond, and what would lift that.
func (s *search) explain(ctx context.Context) (_ *Headroom, err error) {
	found := &Headroom{Target: s.target, Status: s.status(), LeavesAside: s.floor != nil, Most: s.most, AtMost: s.atMost, Beyond: s.beyond}
	if s.beyond == nil || s.beyond.Finished == nil {
		return found, nil
	}

	failing := *s.beyond.Finished
	failing.History = failing.worst()
	blamed := func(pod *v1.Pod) bool { return s.beyond.Blames(kube.Workload(pod)) }
	found.Explained, err = failing.Outcome(ctx, s.beyond.Against, result.Extras{Fixes: true, FixScope: fix.Scope{Focus: blamed}})
	if err != nil {
		return found, err
	}
	found.QuotaFixes, err = s.raiseQuotas(progress.Muted(ctx))
	return found, err
}

func (s *search) status() verdict.Status {
	part := func(replicas int, status verdict.Status) verdict.Part {
		return verdict.Part{Label: words.Count(replicas, "replica"), Status: status}
	}
	var parts []verdict.Part
	if s.most < s.target.Replicas() {
		parts = append(parts, part(s.target.Replicas(), s.current.Against))
	}
	parts = append(parts, part(s.most, s.atMost.Status))
	if s.beyond != nil && (s.beyond.Against.State == verdict.Unknown || s.shouldReachBound) {
		parts = append(parts, part(s.tooMany, s.beyond.Against))
	}
	return verdict.OfSeries(parts, s.gates, func(counts []string) string {
		if s.floor != nil && slices.Contains(counts, words.Count(s.most, "replica")) {
			return "" // It is none of this workload's doing.
		}
		return fmt.Sprintf("with %s of %s, ", counts[0], s.target)
	})
}
