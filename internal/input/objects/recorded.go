package objects

import (
	"cmp"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// A capture starts with an Autoscaler whose FormatAnnotation is CaptureFormat.
const (
	FormatAnnotation = apis.Group + "/capture-format"
	CaptureFormat    = "2"
)

// DiagnosticsAnnotation holds, on the Autoscaler of a capture, the JSON of those that a replay cannot find again.
const DiagnosticsAnnotation = apis.Group + "/diagnostics"

// ServedAnnotation says, on the Autoscaler of a capture, that an API server wrote its source.
const ServedAnnotation = apis.Group + "/served"

// addRecorded takes over the diagnostics of a capture.
func (s *Store) addRecorded(autoscaler *Entry) error {
	annotations := autoscaler.Object.GetAnnotations()
	recorded, err := diag.Parse(cmp.Or(annotations[DiagnosticsAnnotation], "[]"))
	if err != nil {
		return autoscaler.Problemf("metadata.annotations["+DiagnosticsAnnotation+"]", "%v", err)
	}
	s.Diagnostics.Add(recorded...)
	return nil
}
