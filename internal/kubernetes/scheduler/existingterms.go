package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// existingTerm is an affinity term that bears on later pods, with the group of the pods that have it.
type existingTerm struct {
	// Weight is negative for preferred anti-affinity, and unused for required anti-affinity.
	fwk.WeightedAffinityTerm
	owners  *topologyGroup
	running []occupant
}

// termRegistry only ever grows.
type termRegistry struct {
	all   []*existingTerm
	byKey map[string][]*existingTerm
	byTag tagIndex
	// byClass caches the terms that match each class, among those examined so far.
	byClass map[*class]matches
}

type matches struct {
	examined int
	found    []*existingTerm
}

func newTermRegistry() termRegistry {
	return termRegistry{byKey: map[string][]*existingTerm{}, byTag: tagIndex{}, byClass: map[*class]matches{}}
}

// addTermsOf takes a pod that occupies one of the cluster's nodes, and returns them.
func (r *topologyRegistry) addTermsOf(pod *v1.Pod, n *baseNode) []*existingTerm {
	terms := r.termsOf(pod)
	for _, term := range terms {
		term.running = append(term.running, r.cache.pods.occupant(pod, n))
	}
	return terms
}

// termsOf registers a pod's terms. As in the scheduler, those that do not parse are ignored.
func (r *topologyRegistry) termsOf(pod *v1.Pod) []*existingTerm {
	affinity := pod.Spec.Affinity
	if !r.cache.fast || affinity == nil || affinity.PodAffinity == nil && affinity.PodAntiAffinity == nil {
		return nil
	}
	written := writtenTerms{pod.Namespace, affinity}
	terms, known := r.byWritten[written]
	if !known {
		terms = r.readTerms(pod)
		r.byWritten[written] = terms
	}
	return terms
}

// writtenTerms spares a fingerprint to the replicas that share their affinity.
type writtenTerms struct {
	namespace string
	affinity  *v1.Affinity
}

func (r *topologyRegistry) readTerms(pod *v1.Pod) []*existingTerm {
	affinity := pod.Spec.Affinity
	var terms []*existingTerm
	if required := kube.RequiredAntiAffinity(&pod.Spec); len(required) > 0 {
		r.hasAntiAffinity.Store(true)
		terms = r.register(&r.antiAffinity, fingerprint.List(fingerprint.String(nil, pod.Namespace), required), func() []fwk.WeightedAffinityTerm {
			parsed, _ := fwk.GetAffinityTerms(pod, required)
			return withWeight(parsed, 0)
		})
	}
	if !r.cache.scored {
		return terms
	}
	key := fingerprint.Message(fingerprint.Message(fingerprint.String(nil, pod.Namespace), affinity.PodAffinity), affinity.PodAntiAffinity)
	return append(slices.Clip(terms), r.register(&r.weighted, key, func() []fwk.WeightedAffinityTerm {
		info, _ := framework.NewPodInfo(pod)
		return append(preferredTerms(info), withWeight(info.RequiredAffinityTerms, r.cache.scheduler.scoring.affinity.HardPodAffinityWeight)...)
	})...)
}

func withWeight(terms []fwk.AffinityTerm, weight int32) []fwk.WeightedAffinityTerm {
	weighted := make([]fwk.WeightedAffinityTerm, len(terms))
	for i, term := range terms {
		weighted[i] = fwk.WeightedAffinityTerm{AffinityTerm: term, Weight: weight}
	}
	return weighted
}

// preferredTerms lists affinity and then anti-affinity, with negative weights.
func preferredTerms(info *framework.PodInfo) []fwk.WeightedAffinityTerm {
	terms := slices.Clone(info.PreferredAffinityTerms)
	for _, term := range info.PreferredAntiAffinityTerms {
		term.Weight *= -1
		terms = append(terms, term)
	}
	return terms
}

func (r *topologyRegistry) register(t *termRegistry, key []byte, parse func() []fwk.WeightedAffinityTerm) []*existingTerm {
	terms, known := t.byKey[string(key)]
	if known {
		return terms
	}
	for _, term := range parse() {
		made := &existingTerm{WeightedAffinityTerm: term}
		made.owners = &topologyGroup{
			numbers: r.numbersOf(term.TopologyKey),
			tags:    []tag{{term: made}},
			term:    made,
			running: func() []int32 { return r.cache.pods.nodesAmong(slices.Values(made.running), anyPod) },
		}
		t.byTag.add(len(t.all), requiredTags(term.Selector))
		terms = append(terms, made)
		t.all = append(t.all, made)
	}
	t.byKey[string(key)] = terms
	return terms
}

// matching needs Cache.mu.
func (r *topologyRegistry) matching(t *termRegistry, c *class) []*existingTerm {
	known := t.byClass[c]
	if known.examined < len(t.all) {
		for _, at := range t.byTag.candidates(c.pod.Labels, known.examined) {
			if term := t.all[at]; term.Matches(c.pod, r.namespaces[c.pod.Namespace]) {
				known.found = append(known.found, term)
			}
		}
		known.examined = len(t.all)
		t.byClass[c] = known
	}
	return known.found
}

// existingAntiAffinity lists the terms that keep a class away. It takes Cache.mu itself.
func (r *topologyRegistry) existingAntiAffinity(c *class) []*existingTerm {
	if !r.hasAntiAffinity.Load() {
		return nil
	}
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	return r.matching(&r.antiAffinity, c)
}
