package fix

import (
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Work is counted in steps, each about one pod tried on one node group. A count,
// unlike a clock, gives the same fixes on every machine and on both engines.
const (
	allowedSteps = 1_000_000
	// focusedSteps is the allowance when one workload is asked about.
	focusedSteps = 8_000_000
	// overdraftSteps let the last plan and its last trial finish, since half of one proves nothing.
	overdraftSteps = 1_000_000

	// What a trial and a check take beyond their share of pods and nodes.
	trialSteps = 2000
	checkSteps = 200
	// refusalSteps stand for the work that ends at a limit, which leaves no record to count. A search for devices takes that many.
	refusalSteps = 100_000
)

// allowance is the work that is left, and the most that one trial has taken.
type allowance struct {
	left, costliest int
	// credit is the overdraft, while a new trial may start on it.
	credit int
}

// newAllowance guesses what a trial costs, so that a vast input starts none in vain.
func newAllowance(history *timeline.History, focused bool) allowance {
	setup := setupSteps(&history.Input)
	a := allowance{left: allowedSteps, costliest: 2 * setup}
	if focused {
		a.left = focusedSteps
	}
	if history.End != timeline.AfterOneLoop { // One tick asks for nodes, and another sees them come.
		a.costliest = max(a.costliest, setup+2*tickSteps(history.Last))
	}
	return a
}

// spent means that too little is left for another trial like the costliest so far.
func (a *allowance) spent() bool { return a.left+a.credit <= a.costliest }

func (a *allowance) charge(t *trial, steps int) {
	t.steps += steps
	a.left -= steps
	a.costliest = max(a.costliest, t.steps)
}

// setupSteps counts an unbound claim as a pod, since a trial has to bind both.
func setupSteps(input *decision.Input) int {
	objects := len(input.Cluster.Pods)
	for _, claim := range input.Cluster.PersistentVolumeClaims {
		if claim.Spec.VolumeName == "" {
			objects++
		}
	}
	for _, claim := range input.Cluster.ResourceClaims {
		if claim.Status.Allocation == nil {
			objects++
		}
	}
	return trialSteps + 4*objects
}

func loopSteps(r *decision.Record) int {
	steps := trialSteps/4 + len(r.Pending.Queue) + len(r.Groups)*(len(r.PodGroups)/2+r.NodeCount/8)
	for _, c := range r.Candidates {
		steps += c.PodCount + c.NodeCount*len(c.PodGroups)/16
	}
	return steps*len(r.Rounds()) + len(r.Pending.Groups)*r.NodeCount/16
}

// tickSteps is for a loop over time, before which the controllers and the scheduler act.
func tickSteps(r *decision.Record) int { return loopSteps(r) + r.Cluster.Pods.Len() }

// explainSteps is for asking every plugin about one pod on each group.
func explainSteps(r *decision.Record) int {
	return len(r.Groups)*(checkSteps+r.NodeCount) + 8*(r.NodeCount+r.Pending.Count-r.PodCount)
}
