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
var withPreScore = slices.Concat([]string{names.VolumeBinding, names.PodTopologySpread, names.InterPodAffinity}, resourcePlugins[:], preferencePlugins[:])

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
	resources   *resourceScores
	preferences *preferenceScores
	spread      softSpread
	// affinity holds the pod's preferred terms, and then those of other pods that match it.
	affinity []weightedCounts
	ownTerms int
}

type scorerKey struct {
	class                   *class
	apiVersion, kind, owner string
}

// scoreMemos is what a Binder keeps of scores from pod to pod.
type scoreMemos struct {
	scorers          map[scorerKey]*scorer
	resourceScores   map[string]*resourceScores
	preferenceScores map[string]*preferenceScores
	requested        requestedInfos

	// These are one pod's.
	cells       cells
	contenders  []int
	totals, raw []int64
}

func newScoreMemos() scoreMemos {
	return scoreMemos{scorers: map[scorerKey]*scorer{}, resourceScores: map[string]*resourceScores{}, preferenceScores: map[string]*preferenceScores{}}
}

// bestByScore is the framework's choice among the feasible nodes, or false if only that can tell.
// volumes is the cycle in which VolumeBinding has something to score, if there is one.
func (s *bindState) bestByScore(p *pendingPod, feasible nodeSet, volumes *cycle) (int, bool) {
	profile := &s.cache.scheduler.scoring
	if !profile.known || p.class.claims && (p.class.volumes || s.ranksDevices(p.pod)) {
		return 0, false
	}
	scorer := s.scorerFor(p)
	if scorer == nil {
		return 0, false
	}
	s.updateResourceScores(scorer.resources, feasible)
	s.updatePreferenceScores(scorer.preferences, feasible)
	s.updateAffinityTerms(scorer, p.class)
	nodes := s.findContenders(p.pod, scorer, feasible, volumes != nil)

	// The totals are the framework's, give or take a constant.
	s.totals = s.totals[:0]
	for _, node := range nodes {
		s.totals = append(s.totals, scorer.resources.totals[node])
	}
	s.raw = slices.Grow(s.raw[:0], len(nodes))[:len(nodes)]
	s.addPreferenceScores(scorer.preferences, nodes)
	s.addSpreadScores(&scorer.spread, feasible, nodes, profile.weights[names.PodTopologySpread])
	s.addAffinityScores(scorer, nodes, profile.weights[names.InterPodAffinity])
	if weight := profile.weights[names.VolumeBinding]; weight > 0 && volumes != nil {
		for i, node := range nodes {
			score, _ := s.runner.plugins[names.VolumeBinding].(fwk.ScorePlugin).Score(s.ctx, volumes.state, p.pod, s.nodeInfo(node))
			s.totals[i] += weight * score
		}
	}
	return s.best(p.pod, nodes, s.totals), true
}

// findContenders lists the best node of each cell or, where cells are of no use, every feasible one.
func (s *bindState) findContenders(pod *v1.Pod, scorer *scorer, feasible nodeSet, eachDiffers bool) []int {
	c := &s.cells
	c.scratch = &s.scratch
	c.sets = append(c.sets[:0], s.scratch.copyOf(feasible))
	for _, nodes := range scorer.preferences.alike {
		c.split(nodes)
	}
	for _, rule := range scorer.spread.rules {
		c.splitByCount(rule.counts)
	}
	for _, term := range scorer.affinity {
		c.splitByCount(term.counts)
	}
	if eachDiffers || c.areTooMany() {
		s.contenders = slices.AppendSeq(s.contenders[:0], feasible.all)
		return s.contenders
	}
	seed := s.seedFor(pod)
	s.contenders = s.contenders[:0]
	for _, cell := range c.sets {
		s.contenders = append(s.contenders, s.bestOf(cell, scorer.resources.totals, seed))
	}
	return s.contenders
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
		resources := s.resourceScoresFor(p.pod)
		preferences := s.preferenceScoresFor(p.pod)
		if resources != nil && preferences != nil && err == nil {
			made = &scorer{resources: resources, preferences: preferences, spread: spread, affinity: s.preferredCounts(p.pod)}
			made.ownTerms = len(made.affinity)
		}
		s.scorers[key] = made
	}
	return made
}
