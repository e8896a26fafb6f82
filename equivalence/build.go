package equivalence

import (
	"iter"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// BuildPodGroups groups pods by what the in-tree scheduler plugins read from
// them, across owners. Groups, and the pods in each, keep the order of the input.
func BuildPodGroups(pods []*v1.Pod) []*PodGroup {
	return groupAcrossOwners(pods, func(key []byte, labels map[string]string) []byte { return fingerprint.Labels(key, labels, "") })
}

// BuildPodGroupsAmong is BuildPodGroups for a caller that knows all the pods these may meet, themselves
// and those of new nodes included. Labels that none of them selects then keep no pods apart.
func BuildPodGroupsAmong(pods []*v1.Pod, all iter.Seq[*v1.PodSpec]) []*PodGroup {
	selected := sync.OnceValue(func() fingerprint.Selected {
		found := fingerprint.Selected{}
		for spec := range all {
			found.Add(spec)
		}
		return found
	})
	return groupAcrossOwners(pods, func(key []byte, labels map[string]string) []byte {
		if len(labels) == 0 {
			return append(key, 0)
		}
		return selected().Labels(key, labels)
	})
}

func groupAcrossOwners(pods []*v1.Pod, appendLabels func([]byte, map[string]string) []byte) []*PodGroup {
	return groupBy(pods, func(key []byte, pod *v1.Pod) []byte {
		if needsOwnGroup(&pod.Spec) {
			return appendOwner(fingerprint.Pod(append(key, 'o'), pod), pod)
		}
		return fingerprint.Unlabelled(appendLabels(append(key, 'a'), pod.Labels), pod)
	})
}

// BuildPodGroupsByOwner groups pods as cautiously as the Cluster Autoscaler
// does: one controller, equal labels and an equal spec. Use it with scheduler
// plugins that read more of a pod than the in-tree ones.
func BuildPodGroupsByOwner(pods []*v1.Pod) []*PodGroup {
	return groupBy(pods, func(key []byte, pod *v1.Pod) []byte {
		return appendOwner(fingerprint.Spec(fingerprint.Pod(key, pod), pod), pod)
	})
}

// needsOwnGroup reports whether merging such pods across owners could change the answer.
// Packing gives up on a group at its first misfit. That loses nothing when nodes only fill up,
// but spread and affinity can reopen a node, and claims made from templates differ by pod.
func needsOwnGroup(spec *v1.PodSpec) bool {
	return kube.HasHardSpread(spec) || len(kube.RequiredAffinity(spec)) > 0 ||
		len(spec.ResourceClaims) > 0 || kube.HasEphemeralVolume(spec)
}

// appendOwner treats a pod with no controller as its own.
func appendOwner(key []byte, pod *v1.Pod) []byte {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return fingerprint.String(key, pod.Name)
	}
	return fingerprint.String(fingerprint.String(fingerprint.String(key, owner.Kind), owner.Name), string(owner.UID))
}

// Fingerprinting mostly waits for memory, so long lists are cut into chunks of this many pods, taken in parallel.
const chunkLength = 2048

// run is some pods in a row with one key. Replicas tend to come that way.
type run struct {
	key    string
	length int
}

func groupBy(pods []*v1.Pod, appendKey func([]byte, *v1.Pod) []byte) []*PodGroup {
	chunks := slices.Collect(slices.Chunk(pods, chunkLength))
	runs := make([][]run, len(chunks))
	var workers sync.WaitGroup
	for i, chunk := range chunks {
		workers.Go(func() { runs[i] = findRuns(chunk, appendKey) })
	}
	workers.Wait()
	var groups []*PodGroup
	byKey := map[string]*PodGroup{}
	for _, r := range slices.Concat(runs...) {
		group := byKey[r.key]
		if group == nil {
			group = &PodGroup{SchedulingErrors: map[string]Reasons{}}
			byKey[r.key] = group
			groups = append(groups, group)
		}
		group.Pods = append(group.Pods, pods[:r.length]...)
		pods = pods[r.length:]
	}
	return groups
}

func findRuns(pods []*v1.Pod, appendKey func([]byte, *v1.Pod) []byte) []run {
	var runs []run
	var key []byte
	for _, pod := range pods {
		key = appendKey(key[:0], pod)
		if len(runs) == 0 || runs[len(runs)-1].key != string(key) {
			runs = append(runs, run{key: string(key)})
		}
		runs[len(runs)-1].length++
	}
	return runs
}
