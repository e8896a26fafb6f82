// Package verdict says whether all is well: Pass, Fail or Unknown. It is worked out once, from typed facts,
// and the exit status and every format only show it.
package verdict

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// State is the verdict in a word.
type State string

// The states.
const (
	// Pass means that every pod that should run has a node where it can start, within the limits given.
	Pass State = "Pass"
	// Fail means that something that should run does not, or that a limit is passed.
	Fail State = "Fail"
	// Unknown means that something that bears on the answer was not read, or is not simulated.
	Unknown State = "Unknown"
)

// Status is the verdict, with all that speaks against a Pass.
type Status struct {
	State State `json:"state"`
	// Reasons has first those that decide the State.
	Reasons []Reason `json:"reasons"`
	// Unchanged are, in a diff, the reasons that were there before the change. They count for nothing.
	Unchanged []Reason `json:"unchanged,omitempty"`
}

// Reason is one failure or doubt.
type Reason struct {
	// State is Fail or Unknown.
	State State `json:"state"`
	// Kind is for programs, such as Unschedulable or UnknownMaximum.
	Kind     string         `json:"kind"`
	Subjects []diag.Subject `json:"subjects"`
	// Message is for people to read.
	Message string `json:"message"`
	// Gates are those of the given ones that it keeps from passing, as they are typed.
	Gates []string `json:"gates,omitempty"`

	kind *diag.Kind
}

func newStatus(counted, unchanged []concern, gates Gates) Status {
	s := statusOf(reasonsOf(counted, gates), gates)
	if len(unchanged) > 0 {
		s.Unchanged = reasonsOf(unchanged, Gates{})
	}
	return s
}

// statusOf sorts the reasons.
func statusOf(reasons []Reason, gates Gates) Status {
	s := Status{State: Pass, Reasons: reasons}
	rank := func(r Reason) int {
		switch {
		case r.kind.Effect() == diag.CutShort && !gates.AllowIncomplete:
			return 0
		case r.State == Fail:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(s.Reasons, func(a, b Reason) int { return rank(a) - rank(b) })
	if len(s.Reasons) > 0 {
		s.State = s.Reasons[0].State
	}
	return s
}

func reasonsOf(concerns []concern, gates Gates) []Reason {
	reasons := make([]Reason, len(concerns))
	for i, c := range concerns {
		reasons[i] = Reason{State: Unknown, Kind: c.Kind.String(), Subjects: c.Subjects, Message: c.Message, Gates: gates.stoppedBy(c), kind: c.Kind}
		if c.Kind.Effect() == diag.Failure {
			reasons[i].State = Fail
		}
	}
	return reasons
}

// Blocking lists the reasons that keep a gate from passing. All have the same state, which is the gate's.
func Blocking(s Status) []Reason {
	var blocking []Reason
	for _, r := range s.Reasons {
		if len(r.Gates) > 0 && (len(blocking) == 0 || r.State == blocking[0].State) {
			blocking = append(blocking, r)
		}
	}
	return blocking
}

// Incomplete has the messages of the reasons that say that the input may lack pods or nodes.
func Incomplete(s Status) []string {
	messages := []string{}
	for _, r := range s.Reasons {
		if r.kind.Place() == diag.Incomplete {
			messages = append(messages, r.Message)
		}
	}
	return messages
}

// Differs reports whether a change has a reason against it, which makes it a difference even where both runs end alike.
func Differs(s Status) bool {
	return slices.ContainsFunc(s.Reasons, func(r Reason) bool { return r.kind.Effect() != diag.CutShort })
}

// LeavesNoAnswer reports whether a doubt is one that --allow-incomplete cannot accept.
func LeavesNoAnswer(r Reason) bool { return r.kind.Effect() == diag.NoAnswer }
