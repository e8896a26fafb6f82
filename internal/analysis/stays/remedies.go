package stays

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// remedy is a guess at what lifts one reason.
type remedy struct {
	change string
	// risk is empty if no workload is put at any.
	risk  string
	apply func(*variant)
	// reword, unless nil, says how little of the change a trial needed.
	reword func(*timeline.History) string
}

// remedies is by blocking reason, or else by the node's. One returns nil if it has nothing to offer.
var remedies = map[string]func(*scaledown.Judgement) *remedy{
	string(scaledown.NodeGroupMinSizeReached):      lowerMinimum,
	string(scaledown.MinimalResourceLimitExceeded): dropMinimalTotals,
	string(scaledown.ScaleDownDisabledAnnotation):  enableNode,
	string(scaledown.ScaleDownUnreadyDisabled):     enableUnready,
	string(scaledown.NotUnderutilized):             raiseThreshold,
	string(scaledown.BlockedByOnCompletionPod):     evictBeforeCompletion,
	string(scaledown.ControllerNotFound):           deleteOrphans,
	string(scaledown.MinReplicasReached):           lowerMinReplicas,
	string(scaledown.NotReplicated):                evictUnreplicated,
	string(scaledown.UnmovableKubeSystemPod):       budgetSystemPods,
	string(scaledown.NotSafeToEvictAnnotation):     dropUnsafeMark,
	string(scaledown.LocalStorageRequested):        evictLocalVolumes,
	string(scaledown.NotEnoughPdb):                 easeBudget,
}

func remedyFor(j *scaledown.Judgement) *remedy {
	if guess := remedies[cmp.Or(string(j.Blocking), string(j.Reason), string(j.HeldBy))]; guess != nil {
		return guess(j)
	}
	return nil
}

func lowerMinimum(j *scaledown.Judgement) *remedy {
	group := j.Group
	if group.MinSize == 0 {
		return nil
	}
	change := fmt.Sprintf("lower the minimum size of %s from %d", group.ID, group.MinSize)
	return &remedy{
		change: change,
		apply: func(v *variant) {
			v.input.NodeGroups = slices.Clone(v.input.NodeGroups)
			at := slices.IndexFunc(v.input.NodeGroups, func(given decision.NodeGroup) bool { return given.Id() == group.ID })
			size, _ := v.input.NodeGroups[at].TargetSize() // The review has read it.
			v.input.NodeGroups[at] = decision.NewNodeGroup(group.ID, 0, group.MaxSize, size)
		},
		reword: func(h *timeline.History) string { return fmt.Sprint(change, " to ", h.Lasting.Sizes[group.ID]) },
	}
}

func dropMinimalTotals(*scaledown.Judgement) *remedy {
	return &remedy{change: "set the minimums of --cores-total, --memory-total and --gpu-total to 0", apply: func(v *variant) {
		v.options.ScaleDown.MinCores = 0
		v.options.ScaleDown.MinMemoryGiB = 0
		v.options.ScaleDown.MinGPUs = nil
	}}
}

func enableNode(j *scaledown.Judgement) *remedy {
	return &remedy{change: "remove the annotation " + scaledown.DisabledAnnotation + " from node " + j.Node.Name, apply: func(v *variant) {
		nodes := slices.Clone(v.input.Cluster.Nodes)
		for i, node := range nodes {
			if node.Name == j.Node.Name {
				nodes[i] = node.DeepCopy()
				delete(nodes[i].Annotations, scaledown.DisabledAnnotation)
			}
		}
		v.input.Cluster.Nodes = nodes
	}}
}

func enableUnready(*scaledown.Judgement) *remedy {
	return &remedy{change: "set --scale-down-unready-enabled=true", apply: func(v *variant) { v.options.ScaleDown.UnreadyDisabled = false }}
}

// raiseThreshold goes to the next twentieth above the node's utilisation. Where a group has its own threshold, it changes that.
func raiseThreshold(j *scaledown.Judgement) *remedy {
	threshold := math.Floor(j.Utilization*20+1) / 20
	if threshold > 1 {
		return nil
	}
	flag := "scale-down-utilization-threshold"
	field := func(o *decision.NodeGroupScaleDown) **float64 { return &o.UtilizationThreshold }
	if j.HasGPUs {
		flag = "scale-down-gpu-utilization-threshold"
		field = func(o *decision.NodeGroupScaleDown) **float64 { return &o.GPUUtilizationThreshold }
	}

	if *field(&j.Group.Info.ScaleDown) == nil {
		return &remedy{change: fmt.Sprintf("set --%s=%v", flag, threshold), apply: func(v *variant) {
			*field(&v.options.ScaleDown.NodeGroupDefaults) = &threshold
		}}
	}
	return &remedy{change: fmt.Sprintf("raise the %s of %s to %v", flag, j.Group.ID, threshold), apply: func(v *variant) {
		info := v.input.NodeGroupInfos[j.Group.ID]
		*field(&info.ScaleDown) = &threshold
		v.input.NodeGroupInfos = maps.Clone(v.input.NodeGroupInfos)
		v.input.NodeGroupInfos[j.Group.ID] = info
	}}
}

// annotating sets an annotation on the pods of a workload.
func annotating(workload, key, value, risk string) *remedy {
	edit := func(pod *v1.Pod) *v1.Pod {
		if kube.Workload(pod) != workload {
			return pod
		}
		pod = new(*pod)
		pod.Annotations = labels.Merge(pod.Annotations, labels.Set{key: value})
		return pod
	}
	return &remedy{change: fmt.Sprintf("annotate the pods of %s with %s: %q", workload, key, value), risk: risk, apply: func(v *variant) { v.editPods(edit) }}
}

func evictBeforeCompletion(j *scaledown.Judgement) *remedy {
	return annotating(kube.Workload(j.Pod), scaledown.SafeToEvictAnnotation, "true", "they are evicted before they finish")
}

func evictUnreplicated(j *scaledown.Judgement) *remedy {
	risk := "they are deleted, and nothing makes them again"
	if j.Owner.Kind != "" {
		risk = "they are evicted, and it is up to their " + j.Owner.Kind + " to make them again"
	}
	return annotating(kube.Workload(j.Pod), scaledown.SafeToEvictAnnotation, "true", risk)
}

func evictLocalVolumes(j *scaledown.Judgement) *remedy {
	volumes := scaledown.LocalVolumes(j.Pod)
	risk := "what they keep in " + strings.Join(volumes, ", ") + " is lost"
	if listed := j.Pod.Annotations[scaledown.SafeToEvictVolumesAnnotation]; listed != "" {
		volumes = append(strings.Split(listed, ","), volumes...)
	}
	return annotating(kube.Workload(j.Pod), scaledown.SafeToEvictVolumesAnnotation, strings.Join(volumes, ","), risk)
}

func dropUnsafeMark(j *scaledown.Judgement) *remedy {
	workload := kube.Workload(j.Pod)
	r := annotating(workload, scaledown.SafeToEvictAnnotation, "", "they are evicted, which someone meant to prevent")
	r.change = "remove the annotation " + scaledown.SafeToEvictAnnotation + " from the pods of " + workload
	return r
}

// deleteOrphans has them finish, which frees their room as a deletion does.
func deleteOrphans(j *scaledown.Judgement) *remedy {
	finish := func(pod *v1.Pod) *v1.Pod {
		if kube.NameOf(pod) != kube.NameOf(j.Pod) {
			return pod
		}
		pod = new(*pod)
		pod.Status.Phase = v1.PodSucceeded
		return pod
	}
	return &remedy{change: "delete pod " + kube.Key(j.Pod), risk: "nothing makes it again", apply: func(v *variant) { v.editPods(finish) }}
}

func lowerMinReplicas(j *scaledown.Judgement) *remedy {
	replicas := *j.Owner.Replicas
	return &remedy{
		change: fmt.Sprint("set --min-replica-count=", replicas),
		risk:   "the pods of workloads that small are evicted",
		apply:  func(v *variant) { v.options.ScaleDown.MinReplicaCount = replicas },
	}
}

func budgetSystemPods(j *scaledown.Judgement) *remedy {
	selected := maps.Clone(j.Pod.Labels)
	maps.DeleteFunc(selected, func(key, _ string) bool { return slices.Contains(revisionLabels, key) })
	if len(selected) == 0 {
		return annotating(kube.Workload(j.Pod), scaledown.SafeToEvictAnnotation, "true", "they are evicted, with no budget to pace that")
	}

	budget := &policyv1.PodDisruptionBudget{}
	budget.Namespace = j.Pod.Namespace
	budget.Name = j.Pod.Name
	budget.Spec.Selector = metav1.SetAsLabelSelector(selected)
	budget.Spec.MaxUnavailable = new(intstr.FromInt32(1))
	return &remedy{
		change: "add a PodDisruptionBudget with maxUnavailable: 1 for " + kube.Workload(j.Pod),
		risk:   riskOfOneDown(j),
		apply: func(v *variant) {
			v.setup = timeline.WithBudgets(v.setup, append(slices.Clip(v.setup.Budgets()), budget))
		},
	}
}

// revisionLabels differ among the pods of one workload.
var revisionLabels = []string{appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel}

// riskOfOneDown is empty for a workload that is known to have another replica.
func riskOfOneDown(j *scaledown.Judgement) string {
	if j.Owner.Replicas != nil && *j.Owner.Replicas > 1 {
		return ""
	}
	return "it may be down while its pod moves"
}

func easeBudget(j *scaledown.Judgement) *remedy {
	if j.Allows > 0 {
		return nil
	}
	given := j.Budget.PodDisruptionBudget
	eased := &policyv1.PodDisruptionBudget{ObjectMeta: given.ObjectMeta}
	eased.Spec.Selector = given.Spec.Selector
	eased.Spec.MaxUnavailable = new(intstr.FromInt32(1))
	return &remedy{
		change: "give PodDisruptionBudget " + given.Namespace + "/" + given.Name + " maxUnavailable: 1 in the place of its limit",
		risk:   "one of its pods at a time is down",
		apply: func(v *variant) {
			budgets := slices.Clone(v.setup.Budgets())
			budgets[slices.Index(budgets, given)] = eased
			v.setup = timeline.WithBudgets(v.setup, budgets)
		},
	}
}
