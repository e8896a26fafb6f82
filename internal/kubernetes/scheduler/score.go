package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// scoringProfile is what the fast engine needs of a profile to score as it does.
type scoringProfile struct {
	// known means that the fast engine can stand in for every Score plugin.
	known    bool
	weights  map[string]int64
	spread   config.PodTopologySpreadArgs
	affinity config.InterPodAffinityArgs
}

// withPreScore are the known Score plugins that depend on their PreScore.
var withPreScore = append([]string{names.VolumeBinding, names.PodTopologySpread, names.InterPodAffinity}, nodeScorePlugins[:]...)

func newScoringProfile(enabled *config.Plugins, profile *config.KubeSchedulerProfile) scoringProfile {
	p := scoringProfile{known: true, weights: map[string]int64{}}
	for _, plugin := range enabled.Score.Enabled {
		p.weights[plugin.Name] = int64(plugin.Weight)
		// ImageLocality is told of no images, and claims that DynamicResources would score go to the framework.
		p.known = p.known && (plugin.Name == names.ImageLocality || plugin.Name == names.DynamicResources ||
			slices.Contains(withPreScore, plugin.Name) && slices.Contains(pluginNames(enabled.PreScore.Enabled), plugin.Name))
	}
	for _, plugin := range profile.PluginConfig {
		switch args := plugin.Args.(type) {
		case *config.PodTopologySpreadArgs:
			p.spread = *args
		case *config.InterPodAffinityArgs:
			p.affinity = *args
		}
	}
	return p
}

// scorer is what the fast engine works out once to score pods of one class and controller.
type scorer struct {
	nodes  *nodeScores
	spread softSpread
	// affinity holds the pod's preferred terms, and then those of other pods that match it.
	affinity []weightedCounts
	ownTerms int
}

type scorerKey struct {
	class                   *class
	apiVersion, kind, owner string
}

// scoreFast returns the framework's total for each node, give or take a constant, or
// false if only the framework can tell. local is the cycle that found the pod's volumes.
func (s *bindState) scoreFast(p *pendingPod, feasible []int, local *cycle) ([]int64, bool) {
	profile := &s.cache.scheduler.scoring
	if !profile.known || p.class.claims && (p.class.volumes || s.ranksDevices(p.pod)) {
		return nil, false
	}
	scorer := s.scorerFor(p)
	if scorer == nil {
		return nil, false
	}
	s.totals = slices.Grow(s.totals[:0], len(feasible))[:len(feasible)]
	s.raw = slices.Grow(s.raw[:0], len(feasible))[:len(feasible)]
	clear(s.totals)
	s.addNodeScores(scorer.nodes, feasible)
	s.addSpreadScores(&scorer.spread, feasible, profile.weights[names.PodTopologySpread])
	s.addAffinityScores(scorer, p.class, feasible, profile.weights[names.InterPodAffinity])
	if weight := profile.weights[names.VolumeBinding]; weight > 0 && p.class.volumes && local != nil {
		for i, node := range feasible {
			score, _ := s.runner.plugins[names.VolumeBinding].(fwk.ScorePlugin).Score(s.ctx, local.state, p.pod, s.nodeInfo(node))
			s.totals[i] += weight * score
		}
	}
	return s.totals, true
}

// ranksDevices reports whether a claim lists alternatives, by which DynamicResources scores.
func (s *bindState) ranksDevices(pod *v1.Pod) bool {
	for _, name := range kube.DeviceClaims(pod) {
		claim := s.claim(name.Namespace, name.Name)
		if claim != nil && slices.ContainsFunc(claim.Spec.Devices.Requests, func(r resourceapi.DeviceRequest) bool { return r.Exactly == nil }) {
			return true
		}
	}
	return false
}

// scorerFor is nil if a plugin would fail on the pod.
func (s *bindState) scorerFor(p *pendingPod) *scorer {
	key := scorerKey{class: p.class}
	if owner := metav1.GetControllerOfNoCopy(p.pod); owner != nil {
		key.apiVersion = owner.APIVersion
		key.kind = owner.Kind
		key.owner = owner.Name
	}
	made, known := s.scorers[key]
	if !known {
		spread, err := s.softSpreadOf(p.pod, p.class)
		if nodes := s.nodeScoresFor(p.pod); nodes != nil && err == nil {
			made = &scorer{nodes: nodes, spread: spread, affinity: s.preferredCounts(p.pod)}
			made.ownTerms = len(made.affinity)
		}
		s.scorers[key] = made
	}
	return made
}
