package scheduler

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// chooseByFramework is one scheduling cycle: it returns the pod's node, or -1, and the pods that must leave it.
// All feasible nodes are scored, whatever percentageOfNodesToScore says.
func (s *bindState) chooseByFramework(p *pendingPod) (int, []*v1.Pod) {
	c := s.preFilter(p.pod)
	var feasible []int
	var infos []fwk.NodeInfo
	for node := range s.present.all {
		if s.passes(c, node) {
			feasible = append(feasible, node)
			infos = append(infos, s.nodeInfo(node))
		}
	}
	switch nominated := s.nominatedNode(p.pod); {
	case len(feasible) == 0:
		return s.preemptByFramework(c, p)
	case len(feasible) == 1:
		return feasible[0], nil
	case slices.Contains(feasible, nominated):
		return nominated, nil
	}
	totals := make([]int64, len(feasible)) // If scoring fails, all nodes tie.
	if s.runner.RunPreScorePlugins(s.ctx, c.state, p.pod, infos).IsSuccess() {
		scores, _ := s.runner.RunScorePlugins(s.ctx, c.state, p.pod, infos)
		for i := range scores {
			totals[i] = scores[i].TotalScore
		}
	}
	return s.best(p.pod, feasible, totals), nil
}

// nominatedNode is -1 if the pod has none, or it does not exist.
func (s *bindState) nominatedNode(pod *v1.Pod) int {
	if name := pod.Status.NominatedNodeName; name != "" {
		return s.indexOf(name)
	}
	return -1
}

// best is the node with the highest total. Ties go by a number drawn from the seed, the
// pod's name and the node's alone, so that it does not matter what was drawn before.
func (s *bindState) best(pod *v1.Pod, nodes []int, totals []int64) int {
	highest := slices.Max(totals)
	seed := s.seedFor(pod)
	best := -1
	bestDraw := uint64(0)
	for i, node := range nodes {
		if totals[i] == highest {
			if drawn := draw(seed, s.hashes[node]); best < 0 || drawn > bestDraw {
				best = node
				bestDraw = drawn
			}
		}
	}
	return best
}

func (s *bindState) seedFor(pod *v1.Pod) uint64 {
	return draw(hashOf(kube.Key(pod)), uint64(s.binder.seed))
}

func draw(a, b uint64) uint64 { return rand.NewPCG(a, b).Uint64() }

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // It never fails.
	return hash.Sum64()
}
