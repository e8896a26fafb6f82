package verdict

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// Part is the verdict on one run of a series, and the Label that tells that run from the others.
type Part struct {
	Label string
	Status
}

// OfSeries passes only if every part does. A reason that several have is given once, after the words that say for which.
func OfSeries(parts []Part, gates Gates, preamble func(labels []string) string) Status {
	reasons := []Reason{}
	labels := map[string][]string{}
	for _, part := range parts {
		for _, r := range part.Reasons {
			if labels[r.Message] == nil {
				reasons = append(reasons, r)
			}
			if !slices.Contains(labels[r.Message], part.Label) {
				labels[r.Message] = append(labels[r.Message], part.Label)
			}
		}
	}
	for i, r := range reasons {
		reasons[i].Message = preamble(labels[r.Message]) + r.Message
	}
	return statusOf(reasons, gates)
}

// OfDiagnostic is the verdict on a question that has no run to show for it.
func OfDiagnostic(d diag.Diagnostic, gates Gates) Status {
	return newStatus([]concern{{Diagnostic: d, amount: 1}}, nil, gates)
}
