package diag

import (
	"fmt"
	"slices"
)

// List is the diagnostics of all stages, in the order in which they came up.
type List []Diagnostic

// Add appends to the list.
func (l *List) Add(diagnostics ...Diagnostic) { *l = append(*l, diagnostics...) }

// AddNew appends those that the list lacks. It is for a short list, and a stage that runs many times.
func (l *List) AddNew(diagnostics ...Diagnostic) {
	for _, d := range diagnostics {
		same := func(other Diagnostic) bool { return other.Kind == d.Kind && other.Message == d.Message }
		if !slices.ContainsFunc(*l, same) {
			l.Add(d)
		}
	}
}

// Where is a new list of the diagnostics whose kind passes a test.
func (l List) Where(wanted func(*Kind) bool) List {
	var kept List
	for _, d := range l {
		if wanted(d.Kind) {
			kept.Add(d)
		}
	}
	return kept
}

// Warnings is the result's field of that name.
func (l List) Warnings() []string { return l.ShownAs(Warning) }

// Incomplete is the result's field of that name.
func (l List) Incomplete() []string { return l.ShownAs(Incomplete) }

// ShownAs has the messages for one place. Of many on one topic it keeps the first, and a count.
func (l List) ShownAs(place Place) []string {
	type topic struct {
		kind *Kind
		name string
	}
	messages := []string{}
	said := map[string]bool{}
	firstOn := map[topic]int{}
	more := map[int]int{}
	for _, d := range l {
		if d.Kind.place != place || said[d.Message] {
			continue
		}
		said[d.Message] = true
		own := topic{d.Kind, d.Topic}
		if at, found := firstOn[own]; found && d.Topic != "" {
			more[at]++
			continue
		}
		firstOn[own] = len(messages)
		messages = append(messages, d.Message)
	}
	for at, count := range more {
		messages[at] += fmt.Sprintf(" (and %d more like it)", count)
	}
	return messages
}
