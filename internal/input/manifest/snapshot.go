package manifest

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	nodeList = TypeMeta{"v1", "NodeList"}
	podList  = TypeMeta{"v1", "PodList"}
)

// isSnapshotMember recognises the parts of the autoscaler's /snapshotz, which is one large JSON object without a kind.
func isSnapshotMember(name string, value jsontext.Kind) bool {
	return value == '[' && (name == "NodeList" || name == "UnscheduledPodsCanBeScheduled") || value == '{' && name == "TemplateNodes"
}

// splitSnapshotMember emits nodes and pods as those of a typed list, and the templates as one object.
func (s *splitter) splitSnapshotMember(j *jsonStream, name string) error {
	switch name {
	case "NodeList":
		return s.splitSnapshotNodes(j)
	case "UnscheduledPodsCanBeScheduled":
		return s.splitArray(j, newList(podList))
	}
	piece, err := s.nextPiece(j, nil)
	if err != nil {
		return err
	}
	piece.text = slices.Concat([]byte(`{"TemplateNodes":`), piece.text, []byte("}"))
	return s.emit(piece)
}

func (s *splitter) splitSnapshotNodes(j *jsonStream) error {
	nodes := newList(nodeList)
	pods := newList(podList)
	return inBrackets(j.Decoder, ']', func() error {
		if j.PeekKind() != '{' {
			return s.emitNext(j, nil) // Piece.Parse will say what is wrong.
		}
		return eachMember(j.Decoder, func(name string) error {
			switch {
			case name == "Node":
				return s.emitNext(j, nodes)
			case name == "Pods" && j.PeekKind() == '[':
				return s.splitArray(j, pods)
			}
			return j.SkipValue()
		})
	})
}
