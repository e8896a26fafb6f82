package manifest

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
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
		return s.splitArray(j, listOf("Pod"))
	}
	piece, err := s.nextPiece(j, nil)
	if err != nil {
		return err
	}
	piece.text = slices.Concat([]byte(`{"TemplateNodes":`), piece.text, []byte("}"))
	return s.emit(piece)
}

func (s *splitter) splitSnapshotNodes(j *jsonStream) error {
	nodes, pods := listOf("Node"), listOf("Pod")
	member := func(name string) error {
		switch next := j.PeekKind(); {
		case name == "Node":
			return s.emitNext(j, nodes)
		case name == "Pods" && next == '[':
			return s.splitArray(j, pods)
		}
		return j.SkipValue()
	}
	return inBrackets(j.Decoder, ']', func() error {
		if j.PeekKind() != '{' {
			return s.emitNext(j, nil) // Whoever reads it will say what is wrong.
		}
		return inBrackets(j.Decoder, '}', func() error {
			name, err := j.ReadToken()
			if err != nil {
				return err
			}
			return member(name.String())
		})
	})
}

func listOf(kind string) *list {
	l := &list{}
	l.learn(TypeMeta{APIVersion: "v1", Kind: kind + "List"})
	return l
}
