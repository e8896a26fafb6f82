// Package queueing says which suspended Jobs Kueue would admit, and to which
// flavors. It is a stage before the scale-up; only where Jobs finish does a run go on with it.
package queueing

// State is where a queued Job ended.
type State string

// The states of a queued Job.
const (
	Admitted           State = "Admitted"
	WaitingForQuota    State = "WaitingForQuota"
	WaitingForCapacity State = "WaitingForCapacity"
	NeedsPreemption    State = "NeedsPreemption"
	Remote             State = "Remote"
	Undecided          State = "Undecided"
	Inadmissible       State = "Inadmissible"
)

// Job is what became of one queued Job: an entry of the result's jobs.
type Job struct {
	// Name is namespace/name, which is also the workload of its pods.
	Name         string `json:"job"`
	State        State  `json:"state"`
	Reason       string `json:"reason"`
	ClusterQueue string `json:"clusterQueue"`
	// Flavors is keyed by resource.
	Flavors map[string]string `json:"flavors"`
	// Pods is the size of its pod set: as admitted, or else as asked for.
	Pods int `json:"pods"`
	// AdmittedSeconds is when it got its turn, if it had to wait for others to finish.
	AdmittedSeconds float64 `json:"admittedSeconds,omitzero"`
	// Detail is Reason in a sentence.
	Detail string `json:"detail,omitempty"`
	// PassedOver says, by flavor, why it was not given.
	PassedOver map[string]string `json:"passedOverFlavors"`
	// MissingQuota says, by resource, how much more quota it would take.
	MissingQuota map[string]string `json:"missingQuota"`
	// NeverFits marks the costly case: it holds quota, and no node group can ever hold its pods.
	NeverFits bool `json:"neverFits,omitzero"`
	// Uncertain marks a verdict reached after a Job in the same Cohort was found to need preemption.
	Uncertain bool `json:"uncertain,omitzero"`
}
