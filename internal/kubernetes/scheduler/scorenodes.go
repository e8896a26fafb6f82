package scheduler

import (
	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// nodeScorePlugins score a node by that node alone.
var nodeScorePlugins = [...]string{names.TaintToleration, names.NodeAffinity, names.NodeResourcesFit, names.NodeResourcesBalancedAllocation}

// nodeScores keeps those plugins' raw scores until a node changes, for all pods with the same requests, tolerations and preferred nodes.
type nodeScores struct {
	// pod has those fields and no others.
	pod   *v1.Pod
	state fwk.CycleState
	// weights is zero for a plugin that is off, or that skips the pod.
	weights [len(nodeScorePlugins)]int64
	byNode  []rawScores
}

type rawScores struct {
	// version is the node's, counted from 1.
	version int32
	scores  [len(nodeScorePlugins)]int32
}

// nodeScoresFor is nil if a plugin fails on the pod.
func (s *bindState) nodeScoresFor(pod *v1.Pod) *nodeScores {
	spec := &pod.Spec
	bare := &v1.Pod{Status: pod.Status, Spec: v1.PodSpec{
		Containers: spec.Containers, InitContainers: spec.InitContainers, Overhead: spec.Overhead, Resources: spec.Resources, Tolerations: spec.Tolerations,
	}}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		preferred := spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		bare.Spec.Affinity = &v1.Affinity{NodeAffinity: &v1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: preferred}}
	}
	key := string(fingerprint.Pod(nil, bare))
	if known := s.nodeScores[key]; known != nil {
		return known
	}
	made := &nodeScores{pod: bare, state: framework.NewCycleState()}
	for i, name := range nodeScorePlugins {
		if weight := s.cache.scheduler.scoring.weights[name]; weight > 0 {
			status := s.runner.plugins[name].(fwk.PreScorePlugin).PreScore(s.ctx, made.state, bare, nil)
			if status.IsSuccess() {
				made.weights[i] = weight
			} else if !status.IsSkip() {
				return nil
			}
		}
	}
	s.nodeScores[key] = made
	return made
}

// addNodeScores ignores statuses: these plugins fail only in PreScore.
func (s *bindState) addNodeScores(n *nodeScores, feasible []int) {
	var plugins [len(nodeScorePlugins)]fwk.ScorePlugin
	for i, name := range nodeScorePlugins {
		if n.weights[i] > 0 {
			plugins[i] = s.runner.plugins[name].(fwk.ScorePlugin)
		}
	}
	n.byNode = append(n.byNode, make([]rawScores, len(s.nodes)-len(n.byNode))...)
	for _, node := range feasible {
		if raw := &n.byNode[node]; raw.version != s.versions[node]+1 {
			raw.version = s.versions[node] + 1
			for i, plugin := range plugins {
				if plugin != nil {
					score, _ := plugin.Score(s.ctx, n.state, n.pod, s.nodeInfo(node))
					raw.scores[i] = int32(score)
				}
			}
		}
	}
	for i, plugin := range plugins {
		if plugin == nil {
			continue
		}
		raw := s.raw
		differ := false
		for at, node := range feasible {
			raw[at] = int64(n.byNode[node].scores[i])
			differ = differ || raw[at] != raw[0]
		}
		if !differ {
			continue
		}
		if extensions := plugin.ScoreExtensions(); extensions != nil {
			list := make(fwk.NodeScoreList, len(raw))
			for at := range raw {
				list[at].Score = raw[at]
			}
			extensions.NormalizeScore(s.ctx, n.state, n.pod, list)
			for at := range raw {
				raw[at] = list[at].Score
			}
		}
		for at := range raw {
			s.totals[at] += n.weights[i] * raw[at]
		}
	}
}
