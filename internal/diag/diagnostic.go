// Package diag is what a run has to say beside its answer: typed diagnostics, each with the objects that it is about.
// Every kind of diagnostic says what it does to the verdict.
package diag

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
)

// Diagnostic is one thing that was assumed, looked wrong or went wrong.
type Diagnostic struct {
	Kind     *Kind     `json:"kind"`
	Subjects []Subject `json:"subjects"`
	// Message is for people to read.
	Message string `json:"message"`
	// Topic is set where many objects can draw the same remark. The warnings show one of each kind and topic.
	Topic string `json:"topic,omitempty"`
	// Amounts are set for a kind that says what they mean.
	Amounts v1.ResourceList `json:"amounts,omitempty"`
}

// New is a diagnostic about one subject.
func (k *Kind) New(subject Subject, format string, args ...any) Diagnostic {
	return k.About([]Subject{subject}, format, args...)
}

// About is a diagnostic about several subjects.
func (k *Kind) About(subjects []Subject, format string, args ...any) Diagnostic {
	return Diagnostic{Kind: k, Subjects: subjects, Message: fmt.Sprintf(format, args...)}
}

// On returns the diagnostic with a topic.
func (d Diagnostic) On(topic string) Diagnostic {
	d.Topic = topic
	return d
}

// Names lists the subjects of one kind.
func (d Diagnostic) Names(kind string) []string {
	var names []string
	for _, subject := range d.Subjects {
		if subject.Kind == kind {
			names = append(names, subject.Name)
		}
	}
	return names
}
