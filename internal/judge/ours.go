package judge

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/cli"
)

// answer is what the simulator says of a change.
type answer struct {
	Outcome
	// state is the verdict, and reasons are the kinds of what speaks against a Pass.
	state   string
	reasons []string
	exit    int
	// detail is how much it shows of the pods that are bound.
	detail detail
	// deleted counts pods that are in some workload's Bound, and are gone at the end.
	deleted int
}

// printed is what is read of a Result or a Diff. It is declared here, so that the judge depends on the output alone.
type printed struct {
	Status struct {
		State   string
		Reasons []struct {
			Kind, Message string
			Subjects      []struct{ Name string }
		}
	}
	Rollouts []struct {
		Workload, State  string
		OldPods, NewPods int
	}
	NotCreated []struct{ Workload string }
	Problems   []struct {
		Kind, Name string
		Pods       []string
	}
	Timeline []struct{ PodsDeleted int }
	// Workloads are a Diff's. They count pods by their outcome.
	Workloads []struct {
		Workload string
		After    map[string]int
	}
}

// simulator runs the command line in process, on files that it writes to a folder.
type simulator struct {
	folder string
	seed   int
}

func (s simulator) answer(ctx context.Context, r *Record, f form) (*answer, error) {
	input := r.scenario(f, s.folder+string(filepath.Separator))
	for _, file := range input.files {
		if err := os.WriteFile(filepath.Join(s.folder, file.Name), file.Data, 0o600); err != nil {
			return nil, err
		}
	}

	var result printed
	exit, err := s.run(ctx, input.gated(f), &result)
	if err != nil {
		return nil, err
	}
	a := result.answer()
	a.exit = exit
	if f == twoVersions {
		a.detail = noBoundPods
		return a, nil
	}

	// A Result lists only pods that were pending. An explanation has the others too.
	for _, name := range r.workloads() {
		err := s.countPods(ctx, r.namespace()+"/"+name, input, a.workload(name))
		if err != nil {
			return nil, err
		}
	}
	a.allowForDeletions(&result)
	return a, nil
}

// allowForDeletions corrects the explanations, which call a pod running even if it is deleted after the controllers' first step.
// A rollout has its own count. For other deletions, such as a drain's, the result does not name the workload.
func (a *answer) allowForDeletions(result *printed) {
	for _, rollout := range result.Rollouts {
		w := a.workload(path.Base(rollout.Workload))
		w.Bound = rollout.OldPods + rollout.NewPods - w.Stuck
	}
	if len(result.Rollouts) > 0 {
		return
	}
	for _, tick := range result.Timeline {
		a.deleted += tick.PodsDeleted
	}
	if a.deleted > 0 {
		a.detail = boundInAll
	}
}

// run fails if the command prints no result.
func (s simulator) run(ctx context.Context, args []string, result any) (exit int, err error) {
	var out, complaints strings.Builder
	args = slices.Concat(args, []string{"--seed", strconv.Itoa(s.seed), "-o", "json"})
	exit = cli.Run(ctx, cli.Streams{In: strings.NewReader(""), Out: &out, Err: &complaints}, args)
	if out.Len() == 0 {
		message := strings.ReplaceAll(complaints.String(), s.folder+string(filepath.Separator), "")
		return exit, fmt.Errorf("exit %d: %s", exit, strings.TrimSpace(message))
	}
	return exit, json.Unmarshal([]byte(out.String()), result)
}

func (p *printed) answer() *answer {
	a := &answer{Outcome: newOutcome(), state: p.Status.State}
	for _, reason := range p.Status.Reasons {
		a.reasons = append(a.reasons, reason.Kind)
		switch reason.Kind {
		case "ChangeRefused":
			a.Refused[path.Base(reason.Subjects[0].Name)] = reason.Message
		case "NotCreated":
			a.workload(path.Base(reason.Subjects[0].Name)).NotCreated = true
		}
	}
	for _, refusal := range p.NotCreated {
		a.workload(path.Base(refusal.Workload)).NotCreated = true
	}
	for _, rollout := range p.Rollouts {
		a.workload(path.Base(rollout.Workload)).Rollout = rolloutEnd(rollout.State, rollout.OldPods, rollout.NewPods)
	}
	for _, problem := range p.Problems {
		if problem.Kind == "DrainBlocked" {
			a.NotEvicted += len(problem.Pods)
		}
	}
	for _, workload := range p.Workloads {
		for outcome, pods := range workload.After {
			a.workload(path.Base(workload.Workload)).count(outcome, pods)
		}
	}
	return a
}

// noPods is in the error of explain for a workload that has none.
const noPods = "the input has no pod"

func (s simulator) countPods(ctx context.Context, name string, input *scenario, w *Workload) error {
	var explanation struct {
		Outcomes []struct {
			Outcome string
			Pods    []string
		}
	}
	_, err := s.run(ctx, slices.Concat([]string{"explain", name}, input.args), &explanation)
	if err != nil && !strings.Contains(err.Error(), noPods) {
		return err
	}
	for _, entry := range explanation.Outcomes {
		w.count(entry.Outcome, len(entry.Pods))
	}
	return nil
}

// count takes an outcome as the simulator names it.
func (w *Workload) count(outcome string, pods int) {
	switch outcome {
	case "Finished":
	case "Running":
		w.Bound += pods
	case "FitExistingNodes", "TriggeredScaleUp":
		w.Bound += pods
		w.Started += pods
	default:
		w.Stuck += pods
	}
}
