package judge

import (
	"fmt"
	"maps"
	"slices"
)

// Outcome is how a cluster came to rest, on either side.
type Outcome struct {
	// Refused has the reason, by the object's name.
	Refused map[string]string
	// NotEvicted counts the pods that a drain could not evict.
	NotEvicted int
	Workloads  map[string]*Workload
}

// Workload is what became of one workload's pods. Those that exist are Bound or Stuck.
type Workload struct {
	// Started counts those of the Bound that got their node after the dump.
	Bound, Started, Stuck int
	// NotCreated means that the API server refuses pods that the controller wants.
	NotCreated bool
	// Failed is a Job that gave up. The result has no field for that, so it counts only toward the verdict.
	Failed bool
	// Rollout is empty if there was none.
	Rollout string
}

func newOutcome() Outcome {
	return Outcome{Refused: map[string]string{}, Workloads: map[string]*Workload{}}
}

// workload adds an empty one if there is none.
func (o Outcome) workload(name string) *Workload {
	if o.Workloads[name] == nil {
		o.Workloads[name] = &Workload{}
	}
	return o.Workloads[name]
}

// troubled reports whether something was refused, or should run and does not.
func (o Outcome) troubled() bool {
	return len(o.Refused) > 0 || o.NotEvicted > 0 || slices.ContainsFunc(slices.Collect(maps.Values(o.Workloads)), (*Workload).troubled)
}

func (w *Workload) troubled() bool {
	return w.Stuck > 0 || w.NotCreated || w.Failed || w.Rollout != "" && w.Rollout != rolloutComplete
}

const (
	rolloutComplete = "Complete"
	rolloutStuck    = "Stuck"
)

// rolloutEnd words a rollout's end alike for both sides.
func rolloutEnd(state string, oldPods, newPods int) string {
	if state == rolloutComplete {
		return state
	}
	return fmt.Sprintf("%s at %d old and %d new", state, oldPods, newPods)
}
