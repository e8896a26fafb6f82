package nodegroups

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// doubtOmission is for a later side without any pool of the tool, since its file may only have been forgotten.
func (f *finder) doubtOmission(r *Removed, removal cloudfiles.Removal) {
	if len(f.nodesOfRemoved(removal)) > 0 {
		r.note(diag.RemovalUntraced, removal, "the later side lacks the file of %s; give it to both sides, or --drain its nodes if it goes")
	}
}

func (f *finder) doubtLostZone(r *Removed, removal cloudfiles.Removal, nodes []*v1.Node) {
	names := sets.New[string]()
	for _, node := range nodes {
		names.Insert(node.Name)
	}
	pods := filter(f.cluster.Pods, func(pod *v1.Pod) bool { return names.Has(pod.Spec.NodeName) && mayNeedItsZone(pod) })
	if workloads := kube.Workloads(pods); len(workloads) > 0 {
		r.note(diag.RemovalUntraced, removal, "the change may take %s out of a zone that %s may need; on AWS, add the output of aws ec2 describe-subnets", some(workloads))
	}
}

func mayNeedItsZone(pod *v1.Pod) bool {
	keys := slices.Collect(maps.Keys(pod.Spec.NodeSelector))
	if affinity := kube.RequiredNodeAffinity(&pod.Spec); affinity != nil {
		for _, term := range affinity.NodeSelectorTerms {
			for _, expression := range term.MatchExpressions {
				keys = append(keys, expression.Key)
			}
		}
	}
	isZone := func(key string) bool { return strings.HasSuffix(key, "/zone") }
	return !kube.StaysOnItsNode(pod) && (slices.ContainsFunc(keys, isZone) || len(kube.VolumeClaims(pod)) > 0)
}

// hasNamesake reports whether another cluster has a pool of that name, whose nodes those of the dump may be.
func (f *finder) hasNamesake(removal cloudfiles.Removal) bool {
	return removal.Name != "" && removal.Cluster != "" && slices.ContainsFunc(f.pools, func(pool cloudfiles.Pool) bool {
		return pool.Name == removal.Name && pool.Cluster != "" && pool.Cluster != removal.Cluster && !f.Undiscovered[pool.ID]
	})
}

// hasNodesOfNoFile reports whether some node is of no pool that a cloud's file describes.
func (f *finder) hasNodesOfNoFile() bool {
	described := 0
	for _, group := range f.groups {
		if group.pool != nil {
			described += len(group.Members)
		}
	}
	return described < len(f.ownNodes)
}

// doubtLostProfiles is for the pods on Fargate that only the lost selectors select.
func (f *finder) doubtLostProfiles(lost []cloudfiles.Selector) (doubts diag.List) {
	if len(lost) == 0 {
		return nil
	}
	wasSelected := fargateMatcher(lost)
	isSelected := fargateMatcher(cloudfiles.SelectorsOf(f.provisionersInFiles()))
	nodes := f.fargateNodes()
	pods := filter(f.cluster.Pods, func(pod *v1.Pod) bool {
		return nodes.Has(pod.Spec.NodeName) && wasSelected(pod.Namespace, pod.Labels) && !isSelected(pod.Namespace, pod.Labels)
	})
	if workloads := kube.Workloads(pods); len(workloads) > 0 {
		doubts.Add(diag.RemovalUntraced.About(diag.Each(diag.Workload, workloads),
			"the change removes the Fargate profile under the pods of %s, and where they go then is not simulated", some(workloads)))
	}
	return doubts
}
