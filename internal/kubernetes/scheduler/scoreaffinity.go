package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// weightedCounts adds its weight to a node's InterPodAffinity score for each pod counted in the node's domain.
type weightedCounts struct {
	counts *domainCounts
	weight int32
}

// preferredCounts counts the pods that each of a pod's preferred terms selects.
func (s *bindState) preferredCounts(pod *v1.Pod) []weightedCounts {
	affinity := pod.Spec.Affinity
	var written []v1.WeightedPodAffinityTerm
	if affinity != nil && affinity.PodAffinity != nil {
		written = affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	}
	if affinity != nil && affinity.PodAntiAffinity != nil {
		written = slices.Concat(written, affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	info, _ := framework.NewPodInfo(pod) // A pod whose terms do not parse has an opaque class.
	var all []weightedCounts
	for i, term := range preferredTerms(info) {
		all = append(all, weightedCounts{s.countsOf(s.cache.groups.matchedBy(pod, &written[i].PodAffinityTerm, term.AffinityTerm)), term.Weight})
	}
	return all
}

// updateAffinityTerms adds the terms of other pods that have been met since.
func (s *bindState) updateAffinityTerms(scorer *scorer, class *class) {
	if scorer.ownTerms == 0 && s.cache.scheduler.scoring.affinity.IgnorePreferredTermsOfExistingPods {
		return
	}
	groups := &s.cache.groups
	for _, term := range groups.matching(&groups.weighted, class)[len(scorer.affinity)-scorer.ownTerms:] {
		scorer.affinity = append(scorer.affinity, weightedCounts{s.countsOf(term.owners), term.Weight})
	}
}

func (s *bindState) addAffinityScores(scorer *scorer, nodes []int, weight int64) {
	if len(scorer.affinity) == 0 {
		return
	}
	raw := s.raw
	clear(raw)
	for _, term := range scorer.affinity {
		for at, node := range nodes {
			count, _ := term.counts.at(node)
			raw[at] += int64(count) * int64(term.weight)
		}
	}
	lowest := slices.Min(raw)
	highest := slices.Max(raw)
	if lowest < highest {
		for at := range raw {
			s.totals[at] += weight * int64(float64(fwk.MaxScore)*(float64(raw[at]-lowest)/float64(highest-lowest)))
		}
	}
}
