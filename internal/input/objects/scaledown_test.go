package objects_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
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

func TestANodeGroupsOptionsAreChecked(t *testing.T) {
	for options, want := range map[string]string{
		`utilizationThreshold: 50`:    "spec.scaleDown.utilizationThreshold: must be between 0 and 1",
		`gpuUtilizationThreshold: -1`: "spec.scaleDown.gpuUtilizationThreshold: must be between 0 and 1",
		`unneededTime: -1m`:           "spec.scaleDown.unneededTime: must be zero or more",
		`unreadyTime: soon`:           "spec.scaleDown.unreadyTime",
		`threshold: 0.5`:              "spec.scaleDown.threshold: unknown field",
	} {
		_, err := read(t, in.Group("web", "4", `maxSize: 3, scaleDown: {`+options+`}`))
		assert.ErrorContains(t, err, want)
	}
}

func TestTheLocalVolumesOfOperatorsPods(t *testing.T) {
	const monitoring = "monitoring.coreos.com/v1"
	const claim = `volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	for _, c := range []struct {
		apiVersion, kind, spec string
		want                   []string
	}{
		{monitoring, "Prometheus", ``, []string{"prometheus-main-db"}},
		{monitoring, "Prometheus", `storage: {emptyDir: {medium: Memory}}`, nil},
		{monitoring, "Prometheus", `storage: {` + claim + `}, volumes: [{name: own, emptyDir: {}}]`, []string{"own"}},
		{monitoring, "Alertmanager", `storage: {emptyDir: {}, ` + claim + `}`, []string{"alertmanager-main-db"}},
		{"postgresql.cnpg.io/v1", "Cluster", `instances: 1, storage: {size: 1Gi}`, []string{"scratch-data"}},
		{"argoproj.io/v1alpha1", "Rollout", `template: {spec: ` + in.PodSpec("1", `volumes: [{name: logs, hostPath: {path: /a}}]`) + `}`, []string{"logs"}},
	} {
		store := in.Store(t, `{apiVersion: `+c.apiVersion+`, kind: `+c.kind+`, metadata: {name: main}, spec: {`+c.spec+`}}`)
		entry := store.Entries[0]
		workload, err := objects.PodSetsOf(entry, store.WorkloadKindOf(entry), &diag.List{})
		require.NoError(t, err)

		var names []string
		for _, volume := range cmp.Or(workload.Sets[0].WithAdditions, workload.Sets[0].Template).Spec.Volumes {
			if kube.IsLocalVolume(&volume) {
				names = append(names, volume.Name)
			}
		}
		assert.Equal(t, c.want, names, c.kind+" "+c.spec)
	}
}
