package objects

import (
	"cmp"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

const (
	// DiagnosticsAnnotation holds, on the Autoscaler of a capture, the JSON of those that a replay cannot find again.
	DiagnosticsAnnotation = apis.Group + "/diagnostics"
	// incompleteAnnotation is what earlier captures have instead: a line for each cause of incomplete input.
	incompleteAnnotation = apis.Group + "/incomplete"
)

// addRecorded takes over the diagnostics of a capture.
func (s *Store) addRecorded(autoscaler *Entry) error {
	annotations := autoscaler.Object.GetAnnotations()
	for line := range strings.Lines(annotations[incompleteAnnotation]) {
		s.Diagnostics.Add(diag.InputCutShort.New(diag.File(autoscaler.At.File), "%s", strings.TrimSpace(line)))
	}
	recorded, err := diag.Parse(cmp.Or(annotations[DiagnosticsAnnotation], "[]"))
	if err != nil {
		return autoscaler.Problemf("metadata.annotations["+DiagnosticsAnnotation+"]", "%v", err)
	}
	s.Diagnostics.Add(recorded...)
	return nil
}
