package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// These plugins score a node by that node alone: the first two by what is requested there, the others by its labels and taints.
var (
	resourcePlugins   = [...]string{names.NodeResourcesFit, names.NodeResourcesBalancedAllocation}
	preferencePlugins = [...]string{names.TaintToleration, names.NodeAffinity}
)

// pluginPair is two of them, after their PreScore for pods that are alike in what they read.
type pluginPair struct {
	plugins [2]fwk.ScorePlugin
	// pod has those fields and no others.
	pod   *v1.Pod
	state fwk.CycleState
	// weights is zero for a plugin that is off, or that skips the pod.
	weights [2]int64
}

// newPluginPair is false if a plugin fails on the pod.
func (s *bindState) newPluginPair(plugins [2]string, pod *v1.Pod) (pluginPair, bool) {
	pair := pluginPair{pod: pod, state: framework.NewCycleState()}
	for i, name := range plugins {
		weight := s.cache.scheduler.scoring.weights[name]
		if weight == 0 {
			continue
		}
		pair.plugins[i] = s.runner.plugins[name].(fwk.ScorePlugin)
		status := pair.plugins[i].(fwk.PreScorePlugin).PreScore(s.ctx, pair.state, pod, nil)
		if status.IsSuccess() {
			pair.weights[i] = weight
		} else if !status.IsSkip() {
			return pair, false
		}
	}
	return pair, true
}

// rawScores ignores statuses: these plugins fail only in PreScore.
func (s *bindState) rawScores(pair *pluginPair, node int) (raw [2]int64) {
	for i, plugin := range pair.plugins {
		if pair.weights[i] > 0 {
			raw[i], _ = plugin.Score(s.ctx, pair.state, pair.pod, s.requested.on(s.Snapshot, node))
		}
	}
	return raw
}

// resourceScores has each node's weighted sum, which needs no normalising, for all pods with the same requests.
type resourceScores struct {
	pluginPair
	nodeMemo
	totals []int64
}

// resourceScoresFor is nil if a plugin fails on the pod.
func (s *bindState) resourceScoresFor(pod *v1.Pod) *resourceScores {
	spec := &pod.Spec
	bare := &v1.Pod{Status: pod.Status, Spec: v1.PodSpec{Containers: spec.Containers, InitContainers: spec.InitContainers, Overhead: spec.Overhead, Resources: spec.Resources}}
	key := string(fingerprint.Containers(nil, bare))
	if s.resourceScores[key] == nil {
		if pair, scores := s.newPluginPair(resourcePlugins, bare); scores {
			s.resourceScores[key] = &resourceScores{pluginPair: pair}
		}
	}
	return s.resourceScores[key]
}

func (s *bindState) updateResourceScores(r *resourceScores, nodes nodeSet) {
	r.totals = withIndex(r.totals, len(s.nodes)-1)
	r.update(s.changed, nodes, func(node int) {
		raw := s.rawScores(&r.pluginPair, node)
		r.totals[node] = r.weights[0]*raw[0] + r.weights[1]*raw[1]
	})
}

// preferenceScores has each node's raw scores, for all pods with the same tolerations and preferred nodes.
type preferenceScores struct {
	pluginPair
	nodeMemo
	byNode [][2]int64
	// alike has the nodes of each pair of scores other than zero.
	alike map[[2]int64]nodeSet
}

// preferenceScoresFor is nil if a plugin fails on the pod.
func (s *bindState) preferenceScoresFor(pod *v1.Pod) *preferenceScores {
	bare := &v1.Pod{Spec: v1.PodSpec{Tolerations: pod.Spec.Tolerations}}
	var preferred []v1.PreferredSchedulingTerm
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		preferred = affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		bare.Spec.Affinity = &v1.Affinity{NodeAffinity: &v1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: preferred}}
	}
	key := string(fingerprint.List(fingerprint.List(nil, preferred), bare.Spec.Tolerations))
	if s.preferenceScores[key] == nil {
		if pair, scores := s.newPluginPair(preferencePlugins, bare); scores {
			s.preferenceScores[key] = &preferenceScores{pluginPair: pair, alike: map[[2]int64]nodeSet{}}
		}
	}
	return s.preferenceScores[key]
}

func (s *bindState) updatePreferenceScores(p *preferenceScores, nodes nodeSet) {
	p.byNode = withIndex(p.byNode, len(s.nodes)-1)
	for raw, set := range p.alike {
		p.alike[raw] = set.grown(len(s.nodes))
	}
	p.update(s.replaced, nodes, func(node int) {
		if set := p.alike[p.byNode[node]]; set != nil {
			set.remove(node)
		}
		raw := s.rawScores(&p.pluginPair, node)
		p.byNode[node] = raw
		if raw != [2]int64{} {
			p.alike[raw] = p.alike[raw].grown(len(s.nodes))
			p.alike[raw].add(node)
		}
	})
}

func (s *bindState) addPreferenceScores(p *preferenceScores, nodes []int) {
	for i, plugin := range p.plugins {
		first := p.byNode[nodes[0]][i]
		if !slices.ContainsFunc(nodes, func(node int) bool { return p.byNode[node][i] != first }) {
			continue
		}
		list := make(fwk.NodeScoreList, len(nodes))
		for at, node := range nodes {
			list[at].Score = p.byNode[node][i]
		}
		plugin.ScoreExtensions().NormalizeScore(s.ctx, p.state, p.pod, list)
		for at := range list {
			s.totals[at] += p.weights[i] * list[at].Score
		}
	}
}
