package run_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

var web = apiserver.Target{Kind: "deployment", Name: "web"}

func resourceQuota(hard string) string {
	return `{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {` + hard + `}}}`
}

func fixesOf(found *run.Headroom) (changes []string) {
	fixes := found.QuotaFixes
	if found.Explained != nil {
		for _, stuck := range found.Explained.PodsRemainUnschedulable {
			fixes = append(fixes, stuck.Fixes...)
		}
	}
	for _, fix := range fixes {
		changes = append(changes, fix.Change)
	}
	return changes
}

func TestHeadroom(t *testing.T) {
	group := in.Group("g", "4", "maxSize: 3")
	node := in.Nodes("g", "n1")
	two := in.Deployment("web", "2", "1", "")
	inferred := in.Node("n1", "g, eks.amazonaws.com/nodegroup: g", "", "", "")
	for name, c := range map[string]struct {
		documents      []string
		gates          verdict.Gates
		existing, most int
		state          verdict.State
		limit, fix     string
	}{
		"a group's maximum": {
			documents: []string{group, node, two}, existing: 4, most: 12, state: verdict.Pass, limit: "Unschedulable", fix: "raise the maxSize of g from 3 to 4",
		},
		"a quota, of which only one limit is in the way": {
			documents: []string{group, node, two, resourceQuota("requests.cpu: 6, pods: 50")},
			existing:  4, most: 6, state: verdict.Pass, limit: "OverQuota", fix: "raise requests.cpu to 7 in ResourceQuota default/team",
		},
		"replicas may not take the room of others": {
			documents: []string{group, node, in.Running("cache", "2", "", "", "n1"), in.Deployment("web", "2", "1", "priorityClassName: system-cluster-critical")},
			existing:  2, most: 10, state: verdict.Pass, limit: "Unschedulable",
		},
		"today's replicas do not fit": {
			documents: []string{group, node, in.Deployment("web", "20", "1", "")}, existing: 4, most: 12, state: verdict.Fail, limit: "Unschedulable",
		},
		"not one fits": {
			documents: []string{group, node, in.Deployment("web", "1", "9", "")}, state: verdict.Fail, limit: "Unschedulable",
		},
		"a pod that is stuck anyway is left aside, and is no Pass": {
			documents: []string{group, node, two, in.Pod("huge", "9", "", "")}, existing: 4, most: 12, state: verdict.Fail, limit: "Unschedulable",
		},
		"an unknown maximum ends the search": {
			documents: []string{inferred, in.Running("cache", "1", "", "", "n1"), two}, existing: 3, most: 3, state: verdict.Unknown, limit: "UnknownMaximum",
		},
		"gated pods prove no room": {
			documents: []string{group, node, in.Deployment("web", "0", "1", "schedulingGates: [{name: wait}]")}, state: verdict.Unknown, limit: "NotSimulated",
		},
		"nor do the pods of others prove it for them": {
			documents: []string{group, node, in.Deployment("web", "0", "1", "schedulingGates: [{name: wait}]"), in.Deployment("api", "5", "100m", "")},
			state:     verdict.Unknown, limit: "NotSimulated",
		},
		"a node in the place of a drained one is not there yet": {
			documents: []string{in.Args("--drain=kubernetes.io/hostname=n2"), group, in.Nodes("g", "n1", "n2"), two},
			existing:  4, most: 12, state: verdict.Pass, limit: "Unschedulable",
		},
		"nor is one that a group lacks for its minimum": {
			documents: []string{in.Group("g", "4", "minSize: 2, maxSize: 3"), node, two}, existing: 4, most: 12, state: verdict.Pass, limit: "Unschedulable",
		},
		"a gate bounds the search": {
			documents: []string{group, node, two}, gates: verdict.Gates{MaxNewNodes: new(1)}, existing: 4, most: 8, state: verdict.Pass, limit: "LimitPassed",
		},
		"the what-if flags apply": {
			documents: []string{in.Args("--out-of-stock=g"), group, node, two}, existing: 4, most: 4, state: verdict.Pass, limit: "Unschedulable",
		},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := in.Prepare(t, c.documents...).Headroom(t.Context(), web, c.gates)
			require.NoError(t, err)
			assert.Equal(t, []int{c.existing, c.most}, []int{found.OnExistingNodes, found.Most})
			assert.Equal(t, c.state, found.Status.State, found.Status.Reasons)
			assert.Equal(t, c.limit, found.Beyond.Against.Reasons[0].Kind)
			if c.fix != "" {
				assert.Contains(t, fixesOf(found), c.fix)
			}
		})
	}
}

func TestEachHPAIsSetAgainstItsMaximum(t *testing.T) {
	const besideCache = `affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
	  [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}`
	const apart = `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
	  [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}`
	scaled := func(name, spec string, most int) string {
		return in.Deployment(name, "1", "1", spec) + "\n---\n" + in.HPA(name, 1, most)
	}
	for name, c := range map[string]struct {
		documents       []string
		short           map[string]int
		alone, together verdict.State
	}{
		"all fit at once":         {[]string{scaled("a", "", 6), scaled("b", "", 6)}, nil, verdict.Pass, verdict.Pass},
		"each fits alone":         {[]string{scaled("a", "", 11), scaled("b", "", 11)}, nil, verdict.Pass, verdict.Fail},
		"one falls short":         {[]string{scaled("a", "", 30), scaled("b", "", 2), scaled("c", "", 2)}, map[string]int{"a": 10}, verdict.Fail, verdict.Fail},
		"a target is not there":   {[]string{scaled("a", "", 2), in.HPA("gone", 1, 5)}, nil, verdict.Unknown, verdict.Pass},
		"something else is stuck": {[]string{scaled("a", "", 2), in.Pod("huge", "9", "", "")}, nil, verdict.Fail, verdict.Fail},
		"one is stuck at its maximum already": {
			[]string{in.Deployment("a", "30", "1", ""), in.HPA("a", 1, 30)}, map[string]int{"a": 12}, verdict.Fail, verdict.Fail,
		},
		"one needs the other to grow": {
			[]string{scaled("cache", apart, 3), scaled("a", besideCache, 6)}, map[string]int{"a": 3}, verdict.Fail, verdict.Pass,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var mutex sync.Mutex
			short := map[string]int{}
			documents := slices.Concat([]string{in.Group("g", "4", "minSize: 3, maxSize: 3"), in.Nodes("g", "n1", "n2", "n3")}, c.documents)
			reach, err := in.Prepare(t, documents...).Reach(t.Context(), verdict.Gates{}, func(found *run.Headroom) {
				mutex.Lock()
				defer mutex.Unlock()
				short[found.Target.Name] = found.Most
			})
			require.NoError(t, err)
			assert.Equal(t, fmt.Sprint(c.short), fmt.Sprint(short))
			assert.Equal(t, []verdict.State{c.alone, c.together}, []verdict.State{reach.Status.State, reach.Together.State}, reach.Status.Reasons)
		})
	}
}

func TestLoad(t *testing.T) {
	idle := `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}, maxReplicaCount: 9}}`
	for name, c := range map[string]struct {
		args, replicas, scaler string
		pods                   int
		held                   []run.HeldTarget
		warning                string
	}{
		"rounded up":               {args: "--load=2.5", replicas: "3", scaler: in.HPA("web", 1, 99), pods: 8},
		"not by a binary fraction": {args: "--load=1.1", replicas: "50", scaler: in.HPA("web", 1, 99), pods: 55},
		"down to the minimum":      {args: "--load=0.1", replicas: "10", scaler: in.HPA("web", 4, 99), pods: 4},
		"held by the maximum": {
			args: "--load=3", replicas: "4", scaler: in.HPA("web", 1, 6), pods: 6,
			held: []run.HeldTarget{{Workload: "default/web", Wanted: 12, MaxReplicas: 6}}, warning: "default/web at 6 of the 12 wanted",
		},
		"--scale wins":          {args: "--load=3, --scale=deploy/web=2", replicas: "4", scaler: in.HPA("web", 1, 6), pods: 2},
		"under a ScaledObject":  {args: "--load=2", replicas: "4", scaler: idle, pods: 8},
		"an idle target stays":  {args: "--load=2", replicas: "0", scaler: idle, warning: "--load leaves it there"},
		"a parked target stays": {args: "--load=2", replicas: "0", scaler: in.HPA("web", 1, 6), warning: "so --load does not scale it"},
		"no HPA":                {args: "--load=2", replicas: "4", pods: 4, warning: "--load has no effect"},
	} {
		outcome := in.Run(t, in.Args(c.args), in.Group("g", "4", "maxSize: 99"), in.Deployment("web", c.replicas, "1", ""), c.scaler)
		assert.Equal(t, c.pods, outcome.PendingPods, name)
		assert.Equal(t, c.held, outcome.Load.Held, name)
		assert.Contains(t, strings.Join(outcome.Warnings, "\n"), c.warning, name)
	}
}
