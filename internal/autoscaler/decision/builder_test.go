package decision_test

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// These tests share the builders below. Each method changes its builder and returns it.

var now = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

func ago(age time.Duration) metav1.Time { return metav1.NewTime(now.Add(-age)) }

// given is the parts of a decision's input.
type given []interface{ addTo(*decision.Input) }

func (g given) input() decision.Input {
	input := decision.Input{Now: now, NodeGroupInfos: map[string]decision.NodeGroupInfo{}}
	for _, part := range g {
		part.addTo(&input)
	}
	return input
}

// Starting a scheduler takes longer than a decision, so all tests share one.
var sharedScheduler = sync.OnceValues(func() (*scheduler.Scheduler, error) {
	return scheduler.New(context.Background(), scheduler.Options{})
})

func withScheduler(t *testing.T, options decision.Options) decision.Options {
	t.Helper()
	scheduler, err := sharedScheduler()
	require.NoError(t, err)
	options.Scheduler = scheduler
	return options
}

// decide runs the first loop.
func (g given) decide(t *testing.T, options decision.Options) *decision.Record {
	t.Helper()
	view, err := decision.Read(t.Context(), g.input(), withScheduler(t, options))
	require.NoError(t, err)
	record, err := view.Decide(t.Context(), decision.FirstState(options.Seed))
	require.NoError(t, err)
	return record
}

// counts are nodes by node group, or pods by their outcome.
type counts map[string]int

func addedNodes(record *decision.Record) counts {
	added := counts{}
	for _, round := range record.Rounds() {
		for _, up := range round.ScaleUps {
			added[up.NodeGroup] += up.NewSize - up.CurrentSize
		}
	}
	return added
}

func outcomesOf(t *testing.T, record *decision.Record) *decision.Outcomes {
	t.Helper()
	outcomes, err := record.Outcomes(t.Context())
	require.NoError(t, err)
	return outcomes
}

// podOutcomes has keys such as "web fits" and "web deferred: Capped".
func podOutcomes(t *testing.T, record *decision.Record) counts {
	t.Helper()
	outcomes := outcomesOf(t, record)
	found := counts{}
	add := func(pods []*v1.Pod, outcome string) {
		for _, pod := range pods {
			found[pod.Labels["app"]+" "+outcome]++
		}
	}
	add(outcomes.Fit, "fits")
	add(outcomes.Triggered, "triggers")
	add(outcomes.Awaiting, "awaits")
	for _, entry := range outcomes.Unschedulable {
		add(entry.Pods, "remains")
	}
	for _, entry := range outcomes.Deferred {
		add(entry.Pods, "deferred: "+string(entry.Reason))
	}
	for _, entry := range outcomes.Ignored {
		add(entry.Pods, "ignored: "+string(entry.Reason))
	}
	return found
}

// loopCase is a row of most tables. A nil want is not checked, and an empty one means none.
type loopCase struct {
	given      given
	options    decision.Options
	wantNodes  counts
	wantPods   counts
	wantResult decision.ScaleUpResult
}

func checkLoops(t *testing.T, cases map[string]loopCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			require.True(t, c.wantNodes != nil || c.wantPods != nil, "the row checks nothing")
			record := c.given.decide(t, c.options)
			if c.wantNodes != nil {
				assert.Equal(t, c.wantNodes, addedNodes(record))
			}
			if c.wantPods != nil {
				assert.Equal(t, c.wantPods, podOutcomes(t, record))
			}
			if c.wantResult != "" {
				assert.Equal(t, c.wantResult, record.Result)
			}
		})
	}
}

type groupBuilder struct {
	id                        string
	minSize, maxSize, missing int
	shape                     *v1.Node
	undeclared                bool
	members                   []func(*v1.Node)
	info                      decision.NodeGroupInfo
}

// group is empty and may grow to 10 nodes. Those have 4 cores, 16Gi and the label os=linux.
func group(id string) *groupBuilder {
	shape := &v1.Node{}
	shape.Labels = map[string]string{"os": "linux"}
	shape.Status.Capacity = v1.ResourceList{}
	shape.Status.Allocatable = v1.ResourceList{}
	g := &groupBuilder{id: id, maxSize: 10, shape: shape}
	return g.cpu("4").memory("16Gi").offers(v1.ResourcePods, "110")
}

func (g *groupBuilder) offers(name v1.ResourceName, amount string) *groupBuilder {
	g.shape.Status.Capacity[name] = resource.MustParse(amount)
	return g.allocatable(name, amount)
}

func (g *groupBuilder) allocatable(name v1.ResourceName, amount string) *groupBuilder {
	g.shape.Status.Allocatable[name] = resource.MustParse(amount)
	return g
}

func (g *groupBuilder) cpu(amount string) *groupBuilder { return g.offers(v1.ResourceCPU, amount) }

func (g *groupBuilder) memory(amount string) *groupBuilder {
	return g.offers(v1.ResourceMemory, amount)
}

func (g *groupBuilder) gpus(kind, amount string) *groupBuilder {
	return g.label("k8s.amazonaws.com/accelerator", kind).offers("nvidia.com/gpu", amount)
}

func (g *groupBuilder) label(key, value string) *groupBuilder {
	g.shape.Labels[key] = value
	return g
}

func (g *groupBuilder) taint(key string) *groupBuilder {
	tainted(key)(g.shape)
	return g
}

func (g *groupBuilder) atLeast(size int) *groupBuilder {
	g.minSize = size
	return g
}

func (g *groupBuilder) atMost(size int) *groupBuilder {
	g.maxSize = size
	return g
}

// upcoming raises the target size above the number of members.
func (g *groupBuilder) upcoming(count int) *groupBuilder {
	g.missing = count
	return g
}

func (g *groupBuilder) state(state decision.NodeGroupState) *groupBuilder {
	g.info.State = state
	return g
}

func (g *groupBuilder) zeroOrMax() *groupBuilder {
	g.info.ZeroOrMax = true
	return g
}

func (g *groupBuilder) price(perHour float64) *groupBuilder {
	g.info.PricePerHour = &perHour
	return g
}

func (g *groupBuilder) withoutTemplate() *groupBuilder {
	g.undeclared = true
	return g
}

// nodes adds members named ID-0, ID-1 and so on. Unless changed, they have been ready for a day.
func (g *groupBuilder) nodes(count int, changes ...func(*v1.Node)) *groupBuilder {
	for range count {
		g.members = append(g.members, func(node *v1.Node) {
			for _, change := range changes {
				change(node)
			}
		})
	}
	return g
}

func (g *groupBuilder) addTo(input *decision.Input) {
	info := g.info
	if !g.undeclared {
		info.Template = &scheduler.Template{Node: g.shape}
	}
	for i, change := range g.members {
		node := g.shape.DeepCopy()
		node.Name = fmt.Sprint(g.id, "-", i)
		node.Labels[v1.LabelHostname] = node.Name
		node.CreationTimestamp = ago(24 * time.Hour)
		node.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionTrue, LastTransitionTime: node.CreationTimestamp}}
		change(node)
		input.Cluster.Nodes = append(input.Cluster.Nodes, node)
		info.Members = append(info.Members, node.Name)
	}
	if g.id != ungrouped {
		input.NodeGroups = append(input.NodeGroups, decision.NewNodeGroup(g.id, g.minSize, g.maxSize, len(g.members)+g.missing))
		input.NodeGroupInfos[g.id] = info
	}
}

const ungrouped = "ungrouped"

// otherNodes belong to no node group, and take no pods.
func otherNodes(count int, changes ...func(*v1.Node)) *groupBuilder {
	return group(ungrouped).taint("reserved").nodes(count, changes...)
}

func tainted(key string) func(*v1.Node) {
	return func(node *v1.Node) {
		node.Spec.Taints = append(node.Spec.Taints, v1.Taint{Key: key, Effect: v1.TaintEffectNoSchedule})
	}
}

func aged(age time.Duration) func(*v1.Node) {
	return func(node *v1.Node) {
		node.CreationTimestamp = ago(age)
		node.Status.Conditions[0].LastTransitionTime = ago(age)
	}
}

func notReady(node *v1.Node) {
	node.Status.Conditions[0].Status = v1.ConditionFalse
	tainted(v1.TaintNodeNotReady)(node)
}

func cordoned(node *v1.Node) { node.Spec.Unschedulable = true }

// full members take no pod, and still are copied as if they would.
func full(node *v1.Node) { tainted(v1.TaintNodeMemoryPressure)(node) }

type podsBuilder struct {
	count int
	pod   *v1.Pod
}

// pods are pending for an hour, and have the label app=NAME.
func pods(name string, count int, cpu string) *podsBuilder {
	pod := &v1.Pod{}
	pod.Namespace = "default"
	pod.Name = name
	pod.Labels = map[string]string{"app": name}
	pod.CreationTimestamp = ago(time.Hour)
	pod.Spec.Containers = []v1.Container{{Name: "main", Resources: v1.ResourceRequirements{Requests: v1.ResourceList{}}}}
	p := &podsBuilder{count: count, pod: pod}
	return p.requests(v1.ResourceCPU, cpu)
}

func (p *podsBuilder) with(change func(*v1.Pod)) *podsBuilder {
	change(p.pod)
	return p
}

func (p *podsBuilder) requests(name v1.ResourceName, amount string) *podsBuilder {
	p.pod.Spec.Containers[0].Resources.Requests[name] = resource.MustParse(amount)
	return p
}

func (p *podsBuilder) on(node string) *podsBuilder {
	p.pod.Spec.NodeName = node
	return p
}

func (p *podsBuilder) priority(value int32) *podsBuilder {
	p.pod.Spec.Priority = &value
	return p
}

func (p *podsBuilder) selects(key, value string) *podsBuilder {
	p.pod.Spec.NodeSelector = map[string]string{key: value}
	return p
}

func (p *podsBuilder) age(age time.Duration) *podsBuilder {
	p.pod.CreationTimestamp = ago(age)
	return p
}

func (p *podsBuilder) annotation(key, value string) *podsBuilder {
	metav1.SetMetaDataAnnotation(&p.pod.ObjectMeta, key, value)
	return p
}

func (p *podsBuilder) ofDaemonSet() *podsBuilder {
	p.pod.OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet", Name: p.pod.Name, Controller: new(true)}}
	return p
}

// onePer gives the pods a required anti-affinity to each other.
func (p *podsBuilder) onePer(topologyKey string) *podsBuilder {
	term := v1.PodAffinityTerm{TopologyKey: topologyKey, LabelSelector: &metav1.LabelSelector{MatchLabels: maps.Clone(p.pod.Labels)}}
	p.pod.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{term}}}
	return p
}

func (p *podsBuilder) addTo(input *decision.Input) {
	for i := range p.count {
		pod := p.pod.DeepCopy()
		pod.Name = fmt.Sprint(pod.Name, "-", i)
		input.Cluster.Pods = append(input.Cluster.Pods, pod)
	}
}

// inputChange is any other part of the input.
type inputChange func(*decision.Input)

func (change inputChange) addTo(input *decision.Input) { change(input) }

// daemonSet has the pod as its template.
func daemonSet(p *podsBuilder) inputChange {
	set := &appsv1.DaemonSet{}
	set.Namespace = p.pod.Namespace
	set.Name = p.pod.Name
	set.Spec.Template.Labels = p.pod.Labels
	set.Spec.Template.Spec = p.pod.Spec
	return func(input *decision.Input) { input.DaemonSets = append(input.DaemonSets, set) }
}
