package timeline_test

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// The second tick is the first that does not run on a fork. It may be the first to need an index too.
const ticksThatMayList = 2

func TestNothingListsTheClusterAgainDuringARun(t *testing.T) {
	documents := []string{
		in.Args("--until-stable, --max-nodes-per-scaleup=1, --drain=pool=old"),
		in.Group("old", "4", "maxSize: 0"),
		in.Group("new", "4", "maxSize: 30"),
		`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}`,
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}`,
		`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {selector: {matchLabels: {app: agent}},
		  template: {metadata: {labels: {app: agent}}, spec: ` + in.PodSpec("100m", "") + `}}}`,
		`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 6, podManagementPolicy: Parallel, selector: {matchLabels: {app: db}},
		  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
		  template: {metadata: {labels: {app: db}}, spec: ` + in.PodSpec("3", "") + `}}}`,
		in.Deployment("web", "6", "3", ""),
	}
	for i := range 6 {
		node := fmt.Sprint("old-", i)
		owned := "labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, uid: web, controller: true}]"
		documents = append(documents, in.Node(node, "old", "", "", ""), in.Pod("web-"+node, "3", owned, "nodeName: "+node))
	}
	prepared, err := run.Prepare(t.Context(), in.Store(t, documents...), nil)
	require.NoError(t, err)
	prepared.Options.Workers = 1 // Each further worker's framework lists the volumes once, whenever it is first used.
	options, err := decision.Complete(t.Context(), prepared.Options)
	require.NoError(t, err)
	simulation, err := timeline.Start(t.Context(), prepared.Input, prepared.Setup(), options)
	require.NoError(t, err)

	var record *decision.Record
	var listed []int
	templates := sets.New[*scheduler.Template]()
	for !simulation.Done() {
		record, err = simulation.Tick(t.Context())
		require.NoError(t, err)
		templates.Insert(record.Group("old").Template)
		listed = append(listed, record.Cluster.Listed())
	}

	require.Greater(t, len(listed), 10)
	assert.Len(t, slices.Compact(slices.Clone(listed[ticksThatMayList-1:])), 1, "objects listed by the end of each tick: %v", listed)
	assert.Less(t, len(templates), len(listed)-3, "a template is kept while its group stays as it is")
	assert.Nil(t, record.Cluster.Nodes.Named("old-5"), "nodes and pods were removed")
	assert.Equal(t, 12, record.Cluster.Nodes.Len(), "nodes arrived")
	assert.Equal(t, 6, record.Cluster.PersistentVolumes.Len(), "claims were bound")
}
