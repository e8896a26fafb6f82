package nodegroups

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// doubtOmission is for a later side without any pool of the tool, since its file may only have been forgotten.
func (f *finder) doubtOmission(r *Removed, gone removal) {
	if len(f.possibleNodesOf(gone)) > 0 {
		r.note(diag.RemovalUntraced, gone, "the later side lacks the file of %s; give it to both sides, or --drain its nodes if it goes")
	}
}

// doubtOmissionsBesidePlans is for a pool that the later side lacks, and that may be gone from a file of Terraform other than its plans.
func (f *finder) doubtOmissionsBesidePlans(r *Removed, before *finder) {
	var was []cloudfiles.Pool
	switch {
	case len(f.terraformPoolsOutsidePlans()) > 0:
		was = poolsByTool(before.pools)[cloudfiles.Terraform]
	case len(before.plans()) > 0:
		was = before.terraformPoolsOutsidePlans()
	}

	planned := sets.New[string]()
	for _, plan := range f.plans() {
		for _, given := range plan.Removals {
			planned.Insert(removal{Removal: given}.title())
		}
	}
	for _, given := range cloudfiles.Removals(was, poolsByTool(f.pools)[cloudfiles.Terraform]) {
		gone := removal{Removal: given}
		if !planned.Has(gone.title()) && len(f.possibleNodesOf(gone)) > 0 {
			r.note(diag.RemovalUntraced, gone, "the later side lacks %s, or a zone of it, and its plan with a state does not remove that; compare one stack at a time")
		}
	}
}

func (f *finder) terraformPoolsOutsidePlans() []cloudfiles.Pool {
	files := filter(objects.All[*cloudfiles.File](f.store), func(file *cloudfiles.File) bool { return !file.Plan })
	return poolsByTool(f.poolsIn(files))[cloudfiles.Terraform]
}

func (f *finder) doubtLostZone(r *Removed, gone removal) {
	names := sets.New[string]()
	for _, node := range f.possibleNodesOf(gone) {
		names.Insert(node.Name)
	}
	pods := filter(f.cluster.Pods, func(pod *v1.Pod) bool { return names.Has(pod.Spec.NodeName) && mayNeedItsZone(pod) })
	if workloads := kube.Workloads(pods); len(workloads) > 0 {
		r.note(diag.RemovalUntraced, gone, "the change may take %s out of a zone that %s may need; on AWS, add the output of aws ec2 describe-subnets", some(workloads))
	}
}

func mayNeedItsZone(pod *v1.Pod) bool {
	keys := slices.AppendSeq(kube.SelectorKeys(kube.RequiredNodeAffinity(&pod.Spec)), maps.Keys(pod.Spec.NodeSelector))
	isZone := func(key string) bool { return strings.HasSuffix(key, "/zone") }
	return !kube.StaysOnItsNode(pod) && (slices.ContainsFunc(keys, isZone) || len(kube.VolumeClaims(pod)) > 0)
}

// hasNamesake reports whether another cluster has a pool of that name, whose nodes those of the dump may be.
func (f *finder) hasNamesake(gone removal) bool {
	return gone.Name != "" && gone.Cluster != "" && slices.ContainsFunc(f.pools, func(pool cloudfiles.Pool) bool {
		return pool.Name == gone.Name && pool.Cluster != "" && pool.Cluster != gone.Cluster && !f.Undiscovered[pool.ID]
	})
}

// possibleNodesOf are the pool's own or, if nothing tells those, all that could be.
func (f *finder) possibleNodesOf(gone removal) []*v1.Node {
	nodes := slices.Concat(f.nodesOfRemoved(gone), f.nodesOfOutsider(gone))
	if len(nodes) == 0 && gone.Unlabelled {
		return f.nodesOfNoFile()
	}
	return nodes
}

// nodesOfNoFile are of no pool that a cloud's file describes.
func (f *finder) nodesOfNoFile() []*v1.Node {
	listed := sets.New(f.instancesOf(f.pools)...)
	return slices.DeleteFunc(f.nodesOutside(func(*cloudfiles.Pool) bool { return true }), listed.Has)
}

// nodesOutside are in no group of the chosen pools.
func (f *finder) nodesOutside(chosen func(*cloudfiles.Pool) bool) []*v1.Node {
	described := sets.New[*v1.Node]()
	for _, group := range f.groups {
		if group.pool != nil && chosen(group.pool) {
			described.Insert(group.Members...)
		}
	}
	return filter(f.ownNodes, func(node *v1.Node) bool { return !described.Has(node) })
}

// doubtLostProfiles is for the pods on Fargate that only the lost selectors select.
func (f *finder) doubtLostProfiles(lost []cloudfiles.Selector) (doubts diag.List) {
	if len(lost) == 0 {
		return nil
	}
	wasSelected := fargateMatcher(lost)
	isSelected := fargateMatcher(cloudfiles.SelectorsWithout(cloudfiles.SelectorsOf(f.provisionersInFiles()), lost)) // A live file still has those.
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
