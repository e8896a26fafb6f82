package change

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	v1helper "k8s.io/kubernetes/pkg/apis/core/v1/helper"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Pod returns a copy with the changes that are to pods, or the pod itself if there are none.
func Pod(original *v1.Pod, changes []Change) *v1.Pod {
	if !slices.ContainsFunc(changes, Change.EditsPod) {
		return original
	}
	pod := original.DeepCopy()
	for _, c := range changes {
		if c.EditsPod() {
			actions[c.Action].pod(pod, c)
		}
	}
	return pod
}

func tolerate(pod *v1.Pod, c Change) {
	pod.Spec.Tolerations = append(pod.Spec.Tolerations, v1.Toleration{Key: c.Key, Operator: v1.TolerationOpEqual, Value: c.Value, Effect: c.Effect})
}

func removeNodeAffinity(pod *v1.Pod, c Change) {
	required := kube.RequiredNodeAffinity(&pod.Spec)
	if required == nil {
		return
	}
	onKey := func(r v1.NodeSelectorRequirement) bool { return r.Key == c.Key }
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchExpressions = slices.DeleteFunc(term.MatchExpressions, onKey)
		term.MatchFields = slices.DeleteFunc(term.MatchFields, onKey)
		if len(term.MatchExpressions)+len(term.MatchFields) == 0 { // An empty term would match no node at all.
			pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
		}
	}
}

// dropAffinityTerms stands for making them preferred, since a preferred term never keeps a pod off a node.
func dropAffinityTerms(pod *v1.Pod, c Change) {
	drop := func(terms *[]v1.PodAffinityTerm) {
		*terms = slices.DeleteFunc(*terms, func(term v1.PodAffinityTerm) bool { return term.TopologyKey == c.Key })
	}
	if c.Action == PreferAffinity && len(kube.RequiredAffinity(&pod.Spec)) > 0 {
		drop(&pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	if c.Action == PreferAntiAffinity && len(kube.RequiredAntiAffinity(&pod.Spec)) > 0 {
		drop(&pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
}

func softenSpread(pod *v1.Pod, c Change) {
	for i := range pod.Spec.TopologySpreadConstraints {
		if spread := &pod.Spec.TopologySpreadConstraints[i]; spread.TopologyKey == c.Key {
			spread.WhenUnsatisfiable = v1.ScheduleAnyway
			spread.MinDomains = nil
		}
	}
}

func honorTaints(pod *v1.Pod, c Change) {
	for i := range pod.Spec.TopologySpreadConstraints {
		if spread := &pod.Spec.TopologySpreadConstraints[i]; spread.TopologyKey == c.Key {
			spread.NodeTaintsPolicy = new(v1.NodeInclusionPolicyHonor)
		}
	}
}

func freeHostPort(pod *v1.Pod, c Change) {
	for container := range kube.Containers(&pod.Spec) {
		for i, port := range container.Ports {
			if int(port.HostPort) == c.From && string(cmp.Or(port.Protocol, v1.ProtocolTCP)) == c.Key {
				container.Ports[i].HostPort = 0
			}
		}
	}
}

// lowerRequest takes the excess from the largest requests first.
func lowerRequest(pod *v1.Pod, c Change) {
	name := v1.ResourceName(c.Key)
	most := resource.MustParse(c.Value)
	var parts []*v1.ResourceRequirements
	if pod.Spec.Resources != nil {
		parts = append(parts, pod.Spec.Resources)
	}
	for container := range kube.Containers(&pod.Spec) {
		parts = append(parts, &container.Resources)
	}
	slices.SortStableFunc(parts, func(a, b *v1.ResourceRequirements) int { return new(b.Requests[name]).Cmp(a.Requests[name]) })
	for _, part := range parts {
		excess := kube.Requests(pod)[name].DeepCopy()
		own := part.Requests[name].DeepCopy()
		excess.Sub(most)
		if excess.Sign() <= 0 || own.IsZero() {
			return
		}
		own.Sub(excess)
		if own.Sign() < 0 {
			own = resource.Quantity{}
		}
		part.Requests[name] = own
		if _, limited := part.Limits[name]; limited && !v1helper.IsOvercommitAllowed(name) {
			part.Limits[name] = own
		}
	}
}
