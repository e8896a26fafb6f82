package controllers

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// operatorsTemplate is the set's template with all that its operator adds for a new pod.
func (set *podSet) operatorsTemplate() v1.PodTemplateSpec {
	template := *set.template
	if set.spec.WithAdditions != nil {
		template = *set.spec.WithAdditions
	}
	template.Labels = labels.Merge(labels.Merge(template.Labels, set.spec.Labels), labels.Set{
		appsv1.ControllerRevisionHashLabelKey: set.hashFor(appsv1.ControllerRevisionHashLabelKey),
		set.revisionLabel():                   set.hashFor(set.revisionLabel()),
	})
	if set.spec.AntiAffinity != nil && set.stableRevision != "" {
		template.Spec.Affinity = set.avoidingStablePods(template.Spec.Affinity)
	}
	return template
}

func (set *podSet) revisionLabel() string {
	if set.entry.Group == "argoproj.io" {
		return "rollouts-pod-template-hash"
	}
	return appsv1.ControllerRevisionHashLabelKey
}

// findStableRevision takes a pod of each old revision. All but the oldest are of rollouts that never ended.
func (set *podSet) findStableRevision(pods []*v1.Pod) {
	oldest := slices.MinFunc(pods, func(a, b *v1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	set.stableRevision = oldest.Labels[set.revisionLabel()]
}

func (set *podSet) avoidingStablePods(own *v1.Affinity) *v1.Affinity {
	affinity := own.DeepCopy()
	if affinity == nil {
		affinity = &v1.Affinity{}
	}
	if affinity.PodAntiAffinity == nil {
		affinity.PodAntiAffinity = &v1.PodAntiAffinity{}
	}

	term := v1.PodAffinityTerm{
		LabelSelector: &metav1.LabelSelector{MatchLabels: labels.Set{set.revisionLabel(): set.stableRevision}},
		TopologyKey:   v1.LabelHostname,
	}
	terms := affinity.PodAntiAffinity
	if weight := set.spec.AntiAffinity.Weight; weight != nil {
		weighted := v1.WeightedPodAffinityTerm{Weight: *weight, PodAffinityTerm: term}
		terms.PreferredDuringSchedulingIgnoredDuringExecution = append(terms.PreferredDuringSchedulingIgnoredDuringExecution, weighted)
	} else {
		terms.RequiredDuringSchedulingIgnoredDuringExecution = append(terms.RequiredDuringSchedulingIgnoredDuringExecution, term)
	}
	return affinity
}

// inFirstShortShard labels the model for the first shard that lacks a pod. It is the model itself if there are no shards.
func (c *controller) inFirstShortShard(model *v1.Pod) *v1.Pod {
	if model == nil || c.set == nil || c.set.spec.ShardLabel == "" || c.set.spec.Count == 0 {
		return model
	}
	label := c.set.spec.ShardLabel
	own := map[string]int{}
	for _, p := range c.pods {
		own[p.pod.Labels[label]]++
	}
	for i := 0; ; i++ {
		if shard := strconv.Itoa(i); own[shard]+c.set.keptByOthers[shard] < int(c.set.spec.Count) {
			return apiserver.WithLabels(model, labels.Set{label: shard})
		}
	}
}

// ownsClaim reports whether the pod of a set has a claim that its template does not name. Its operator makes it again with that claim.
func (c *controller) ownsClaim(p *podState) bool {
	if c.set == nil || p.old {
		return false
	}
	return slices.ContainsFunc(p.pod.Spec.Volumes, func(volume v1.Volume) bool {
		claim := volume.PersistentVolumeClaim
		return claim != nil && !kube.MountsClaim(&c.template.Spec, claim.ClaimName)
	})
}
