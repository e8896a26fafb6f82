package objects

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Snapshot is what the autoscaler's /snapshotz holds beside nodes and pods.
type Snapshot struct {
	metav1.ObjectMeta `json:"-"`
	// TemplateNodes is keyed by node group id.
	TemplateNodes map[string]SnapshotNode `json:"TemplateNodes"`
}

// SnapshotNode is a node with its pods.
type SnapshotNode struct {
	Node *v1.Node  `json:"Node"`
	Pods []*v1.Pod `json:"Pods"`
}

// ParseQuantity is for a quantity that is written inside a text, with the same bounds as any other.
func ParseQuantity(text string) (quantity resource.Quantity, err error) {
	quoted, _ := jsontext.AppendQuote(nil, text) // Invalid UTF-8 is replaced, and is no quantity either way.
	err = json.Unmarshal(quoted, &quantity, lenient)
	return quantity, err
}
