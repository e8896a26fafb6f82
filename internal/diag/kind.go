package diag

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Kind is a sort of diagnostic. Only this package can make one, and only with its effect on the verdict.
type Kind struct {
	name   string
	effect Effect
	when   Condition
	place  Place
}

// Effect is what a diagnostic does to the verdict, where its Condition holds.
type Effect int

// The effects.
const (
	// None is for what can hide no pod and no node, or is simulated as it is.
	None Effect = iota + 1
	// Doubt makes the verdict Unknown.
	Doubt
	// NoAnswer is a doubt that leaves a gate nothing to judge, so --allow-incomplete cannot accept it.
	NoAnswer
	// CutShort makes the verdict Unknown even beside a failure, which the missing part could undo.
	CutShort
	// Failure makes the verdict Fail.
	Failure
)

// Condition says where the answer rests on a diagnostic. Of several, one is enough.
type Condition int

// The conditions. "Its" means of the diagnostic's subjects.
const (
	Always Condition = 1 << iota
	// IfChanged holds if the change adds or alters its workload.
	IfChanged
	// IfItsPodsWait holds if its workload has a pod that is pending at some time.
	IfItsPodsWait
	// IfAnyPodWaits holds if any pod is pending at some time.
	IfAnyPodWaits
	// IfAnyJobIsQueued holds if any Job competes for quota.
	IfAnyJobIsQueued
	// IfItsGroupGrows holds if a node is added to its node group.
	IfItsGroupGrows
	// IfItsGroupIsUsed holds if a pod goes to a node that its node group does not have yet.
	IfItsGroupIsUsed
	// IfAnyGroupGrows holds if a node is added.
	IfAnyGroupGrows
	// IfOneLoopCountsOnNewNodes holds if a single loop gives pods nodes that it does not see arrive.
	IfOneLoopCountsOnNewNodes
	// IfAnyPodIsStuck holds for pods that get no node here, and may get one from its node groups or, if it has none,
	// from elsewhere. Those pods are then no failure.
	IfAnyPodIsStuck
	// IfAnotherChoicePassesALimit holds if any offer may win, and one of them passes the limit of a gate.
	IfAnotherChoicePassesALimit
)

// Place is where a diagnostic is shown, beside the verdict's reasons.
type Place int

// The places.
const (
	Warning Place = iota + 1
	Incomplete
	// Terminal is for a message that quotes a server. It is in no result, since results are shared.
	Terminal
	// Nowhere is for what the result has a field for, or what matters only as a reason.
	Nowhere
)

// kinds is by name.
var kinds = map[string]*Kind{}

func declare(name string, effect Effect, when Condition, place Place) *Kind {
	kinds[name] = &Kind{name, effect, when, place}
	return kinds[name]
}

func (k *Kind) String() string { return k.name }

// Effect is the kind's on the verdict.
func (k *Kind) Effect() Effect { return k.effect }

// Bears reports whether the kind can change the verdict.
func (k *Kind) Bears() bool { return k.effect != None }

// Counts reports whether one of the kind's conditions is among the given ones.
func (k *Kind) Counts(when Condition) bool { return k.when&when != 0 }

// Place is where the kind is shown.
func (k *Kind) Place() Place { return k.place }

// MarshalText gives the name. Captures store it, so a name never changes.
func (k *Kind) MarshalText() ([]byte, error) { return []byte(k.name), nil }

// JSON is how a capture stores the list.
func (l List) JSON() string {
	text, _ := json.Marshal(l, jsontext.AllowInvalidUTF8(true)) // It holds only text.
	return string(text)
}

// Parse reads a List from its JSON.
func Parse(text string) (List, error) {
	var stored []struct {
		Diagnostic
		Kind string `json:"kind"`
	}
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return nil, err
	}
	var list List
	for _, d := range stored {
		d.Diagnostic.Kind = kinds[d.Kind]
		if d.Diagnostic.Kind == nil {
			return nil, fmt.Errorf("this release knows no diagnostic of the kind %q", d.Kind)
		}
		list.Add(d.Diagnostic)
	}
	return list, nil
}
