package objects

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A store has at most one Snapshot, under this kind and name.
const (
	snapshotKind = "snapshot"
	snapshotName = "templates"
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

func (in *inspection) snapshot() {
	in.kind = snapshotKind
	var whole struct {
		TemplateNodes map[string]SnapshotNode `json:"TemplateNodes"`
		NodeList      []struct{}              `json:"NodeList"`
		Error         string                  `json:"Error"`
	}
	if err := json.Unmarshal(in.source.JSON, &whole, lenient); err != nil {
		in.refuse(DescribeError(err))
	} else if whole.Error != "" {
		in.refuse("Error", "the autoscaler could not take it: "+whole.Error)
	} else if len(whole.NodeList) > 0 {
		in.refuse("NodeList", "give the snapshot by itself, and as the JSON that the autoscaler wrote")
	}
	snapshot := &Snapshot{ObjectMeta: metav1.ObjectMeta{Name: snapshotName}, TemplateNodes: whole.TemplateNodes}
	in.entry = &Entry{Object: snapshot, Kind: in.kind, At: in.source.Position, FromCluster: true}
	for _, id := range slices.Sorted(maps.Keys(snapshot.TemplateNodes)) {
		template := snapshot.TemplateNodes[id]
		if template.Node == nil || slices.Contains(template.Pods, nil) {
			in.refuse("TemplateNodes["+id+"]", "needs a Node, and no null among its Pods")
			continue
		}
		template.Node.Status.Conditions = nil
		template.Node.ManagedFields = nil // Their times are made up.
		in.node(template.Node)
		for _, pod := range template.Pods {
			pod.ManagedFields = nil
			in.pod(pod)
		}
	}
}
