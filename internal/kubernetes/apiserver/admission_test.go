package apiserver_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

func admitterOf(t *testing.T, documents ...string) (*objects.Store, *apiserver.Admitter) {
	t.Helper()
	store := &objects.Store{}
	require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in", []byte(strings.Join(documents, "\n---\n")))))
	return store, apiserver.NewAdmitter(store, &store.Diagnostics)
}

func podText(meta, spec string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {" + meta + "}, spec: {containers: [{name: c}], " + spec + "}}"
}

func TestAdmitPod(t *testing.T) {
	const (
		high     = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100}"
		usual    = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 7, globalDefault: true}"
		sandbox  = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: box}, overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {box: a}}}"
		defaults = "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, defaultRequest: {cpu: 300m}}]}}"
		atLeast  = "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Pod, min: {cpu: 1}}]}}"
	)
	for name, c := range map[string]struct {
		other, meta, spec string
		priority          int32
		milliCPU          int64
		warning, denial   string
	}{
		"named class":            {other: high, spec: "priorityClassName: high", priority: 100},
		"default class":          {other: usual, priority: 7},
		"system class":           {spec: "priorityClassName: system-node-critical", priority: 2000001000},
		"class of another pod":   {other: podText("name: q", "priorityClassName: high, priority: 5"), spec: "priorityClassName: high", priority: 5},
		"missing class":          {spec: "priorityClassName: high", warning: `PriorityClass "high" is not in the input`},
		"overhead":               {other: sandbox, spec: "runtimeClassName: box", milliCPU: 250},
		"conflicting selector":   {other: sandbox, spec: "runtimeClassName: box, nodeSelector: {box: b}", denial: "conflict: runtimeClass.scheduling.nodeSelector[box] = a; pod.spec.nodeSelector[box] = b"},
		"missing runtime class":  {spec: "runtimeClassName: box", warning: "adds no overhead"},
		"default request":        {other: defaults, milliCPU: 300},
		"range of elsewhere":     {other: defaults, meta: "namespace: shop"},
		"admitted by the server": {other: defaults, meta: "uid: u"},
		"outside the range":      {other: atLeast, denial: "minimum cpu usage per Pod is 1.  No request is specified"},
		"no such class":          {other: high, spec: "priorityClassName: low", denial: "no PriorityClass with name low was found"},
		"no such runtime class":  {other: sandbox, spec: "runtimeClassName: vm", denial: `pod rejected: RuntimeClass "vm" not found`},
	} {
		t.Run(name, func(t *testing.T) {
			store, admitter := admitterOf(t, podText("name: p, "+c.meta, c.spec), c.other)
			given := store.Entries[0].Object.(*v1.Pod)
			before := given.DeepCopy()
			admitted, err := admitter.Pod(given, store.Entries[0])
			assert.Equal(t, before, given)
			require.NoError(t, err)
			assert.Equal(t, c.denial, admitted.Denial.Message)
			if c.denial != "" {
				return
			}
			requests := kube.Requests(admitted.Pod)
			warnings := strings.Join(store.Diagnostics.Warnings(), "\n")
			assert.Equal(t, c.priority, ptr.Deref(admitted.Pod.Spec.Priority, 0))
			assert.Equal(t, c.milliCPU, requests.Cpu().MilliValue())
			assert.Contains(t, warnings, c.warning)
			assert.Equal(t, c.warning == "", warnings == "", warnings)
		})
	}
}

func TestTemplatesTolerateAFailedNodeForFiveMinutes(t *testing.T) {
	store, admitter := admitterOf(t, podText("name: p", "tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists}]"))
	entry := store.Entries[0]
	admitted, err := admitter.FromTemplate(apiserver.PodRequest{Namespace: "default", Template: entry.Written}, entry)
	require.NoError(t, err)
	assert.Equal(t, []v1.Toleration{
		{Key: v1.TaintNodeUnreachable, Operator: v1.TolerationOpExists},
		{Key: v1.TaintNodeNotReady, Operator: v1.TolerationOpExists, Effect: v1.TaintEffectNoExecute, TolerationSeconds: new(int64(300))},
	}, admitted.Pod.Spec.Tolerations)
}

func TestLabelKeysJoinTheSelector(t *testing.T) {
	store, admitter := admitterOf(t, podText("name: p, labels: {rev: b, team: x}", `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: zone, labelSelector: {}, matchLabelKeys: [rev, absent], mismatchLabelKeys: [team]}]}}`))
	admitted, err := admitter.Pod(store.Entries[0].Object.(*v1.Pod), store.Entries[0])
	require.NoError(t, err)
	assert.Equal(t, "rev in (b),team notin (x)", metav1.FormatLabelSelector(kube.RequiredAntiAffinity(&admitted.Pod.Spec)[0].LabelSelector))
}

func TestVolumeClaim(t *testing.T) {
	class := func(name, year string) string {
		return "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: " + name + ", creationTimestamp: '" + year +
			"-01-01T00:00:00Z', annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}"
	}
	for spec, want := range map[string]struct{ class, bound string }{
		"":                      {class: "newer"},
		"storageClassName: own": {class: "own"},
		"storageClassName: ''":  {},
		"volumeName: disk":      {bound: "yes"},
		"volumeName: absent":    {},
	} {
		store, admitter := admitterOf(t, "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {"+spec+"}}",
			class("older", "2020"), class("newer", "2024"), class("old", "2021"), "{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}}")
		claim := admitter.VolumeClaim(store.Entries[0].Object.(*v1.PersistentVolumeClaim))
		assert.Equal(t, want.class, ptr.Deref(claim.Spec.StorageClassName, ""), spec)
		assert.Equal(t, want.bound, claim.Annotations[volume.AnnBindCompleted], spec)
	}
}
