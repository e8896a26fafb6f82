package objects_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAPodKeepsItsLocalVolumes(t *testing.T) {
	for source, want := range map[string]*v1.VolumeSource{
		`emptyDir: {sizeLimit: 1Gi}`:    {EmptyDir: &v1.EmptyDirVolumeSource{}},
		`emptyDir: {medium: HugePages}`: {EmptyDir: &v1.EmptyDirVolumeSource{Medium: v1.StorageMediumHugePages}},
		`emptyDir: null`:                {EmptyDir: &v1.EmptyDirVolumeSource{}},
		`hostPath: {path: /var/log}`:    {HostPath: &v1.HostPathVolumeSource{Path: "/hidden", Type: new(v1.HostPathUnset)}},
		`emptyDir: {medium: Memory}`:    nil,
		`configMap: {name: settings}`:   nil,
	} {
		t.Run(source, func(t *testing.T) {
			store := in.Store(t, in.Pod("web", "1", "", `volumes: [{name: data, `+source+`}]`))
			volumes := objects.All[*v1.Pod](store)[0].Spec.Volumes
			if want == nil {
				assert.Empty(t, volumes)
				return
			}
			assert.Equal(t, []v1.Volume{{Name: "data", VolumeSource: *want}}, volumes)
		})
	}
}

func TestAReplicationControllerHasItsReplicas(t *testing.T) {
	for spec, want := range map[string]int32{`replicas: 3`: 3, `replicas: 0`: 0, ``: 1} {
		store := in.Store(t, `{apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {`+spec+`}}`)
		entry := store.Find("", "ReplicationController", "default", "old")
		assert.Equal(t, want, *entry.Object.(*v1.ReplicationController).Spec.Replicas)
		assert.True(t, store.IsUnknown(entry), "its pods are not simulated")
	}
}

func TestAWorkloadKindMayDescribeReplicationControllers(t *testing.T) {
	const controller = `{apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {}}`
	const kind = `{apiVersion: scaleupsim/v1, kind: WorkloadKind, metadata: {name: rc},
  spec: {group: "", kind: ReplicationController, podSets: [{template: spec.template}]}}`
	for _, documents := range [][]string{{kind, controller}, {controller, controller, kind}} {
		entry := in.Store(t, documents...).Find("", "ReplicationController", "default", "old")
		assert.IsType(t, &objects.Custom{}, entry.Object)
		assert.IsType(t, &objects.Custom{}, entry.Deployed().Object)
		assert.NotEmpty(t, entry.Object.GetUID())
	}
}

func TestSourcesThatLackWhatScaleDownNeeds(t *testing.T) {
	const (
		events     = `{"kind": "EventList", "apiVersion": "v1", "items": []}`
		noBudgets  = `{"kind": "PodDisruptionBudgetList", "apiVersion": "policy/v1", "items": []}`
		budget     = `{"kind": "PodDisruptionBudget", "apiVersion": "policy/v1", "metadata": {"name": "web", "uid": "u"}}`
		snapshot   = `{"NodeList": [], "TemplateNodes": {}}`
		controller = `{"kind": "DaemonSet", "apiVersion": "apps/v1", "metadata": {"name": "agent", "uid": "u"},
			"spec": {"template": {"spec": {"containers": [{"name": "main"}]}}}}`
	)
	for name, c := range map[string]struct{ text, want string }{
		"kubectl get":                {text: controller},
		"cluster-info":               {events + controller, "a cluster-info dump lacks budgets"},
		"cluster-info and a budget":  {text: events + budget},
		"cluster-info and no budget": {text: events + noBudgets},
		"snapshot":                   {snapshot, "snapshot lacks budgets"},
		"snapshot and a dump":        {text: snapshot + controller},
	} {
		t.Run(name, func(t *testing.T) {
			partial := &objects.Store{}
			require.NoError(t, partial.Read(t.Context(), manifest.FromBytes("in", []byte(c.text))))
			reasons := partial.PartialSources()
			if c.want == "" {
				assert.Empty(t, reasons)
				return
			}
			require.Len(t, reasons, 1)
			assert.Contains(t, reasons[0].Message, c.want)
		})
	}
}
