package orchestrator

import (
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	"k8s.io/kubernetes/pkg/controller/daemon"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// A node that became ready more recently than this may still lack DaemonSet pods.
const settlingTime = time.Minute

// The autoscaler gives declared templates these older names too, since real nodes may have them.
var deprecatedLabels = map[string]string{
	v1.LabelInstanceTypeStable: v1.LabelInstanceType,
	v1.LabelTopologyRegion:     v1.LabelFailureDomainBetaRegion,
	v1.LabelTopologyZone:       v1.LabelFailureDomainBetaZone,
}

func (s *simulation) buildTemplates(groups []*nodeGroup, running []*v1.Pod) {
	residents := map[string][]*v1.Pod{}
	for _, group := range groups {
		s.chooseTemplateSource(group)
		if group.templateNode != "" {
			residents[group.templateNode] = nil
		}
	}
	for _, pod := range running {
		if pods, copied := residents[kube.NodeOf(pod)]; copied && pod.DeletionTimestamp == nil && (kube.IsDaemon(pod) || kube.IsMirror(pod)) {
			residents[kube.NodeOf(pod)] = append(pods, pod)
		}
	}
	for _, group := range groups {
		if name := group.templateNode; name != "" {
			member := simulator.Template{
				Node: s.nodes.byName[name], Pods: residents[name], ResourceSlices: s.nodes.slices[name],
				ResourceClaims: claimsOf(residents[name], s.input.Cluster.ResourceClaims),
			}
			group.template = s.freshNode(group, member, s.options.ForceDaemonSets)
		} else if group.templateSource == TemplateDeclared {
			group.template = s.freshNode(group, *group.info.Template, true)
			addDeprecatedLabels(group.template.Node.Labels)
		}
	}
}

func (s *simulation) chooseTemplateSource(group *nodeGroup) {
	switch good := slices.IndexFunc(group.members, s.isGoodExample); {
	case good >= 0:
		group.templateSource, group.templateNode = TemplateFromNode, group.members[good].Name
	case group.info.Template != nil:
		group.templateSource = TemplateDeclared
	case len(group.members) > 0:
		group.templateSource, group.templateNode = TemplateFromUnreadyNode, group.members[0].Name
	default:
		group.templateSource = TemplateNone
	}
}

func (s *simulation) isGoodExample(node *v1.Node) bool {
	_, since := kube.Ready(node)
	return s.nodes.readiness[node] == ready && !s.isYounger(since, settlingTime) && !node.Spec.Unschedulable &&
		!slices.ContainsFunc(node.Spec.Taints, func(taint v1.Taint) bool { return taint.Key == toBeDeletedTaint })
}

// freshNode is an example node as a new one of its group would be.
func (s *simulation) freshNode(group *nodeGroup, template simulator.Template, allDaemonSets bool) *simulator.Template {
	node := *template.Node
	node.Name = "template-node-for-" + group.id
	node.Labels = make(map[string]string, len(node.Labels)+1)
	maps.Copy(node.Labels, template.Node.Labels)
	node.Labels[v1.LabelHostname] = node.Name
	node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), s.options.isTransientTaint)
	node.Spec.Unschedulable = node.Spec.Unschedulable && !s.options.ScaleFromUnschedulable
	template.Node, template.Pods = &node, slices.Clip(template.Pods)

	for _, set := range s.input.DaemonSets {
		if !allDaemonSets && !isPreemptingNodeCritical(&set.Spec.Template.Spec) || slices.ContainsFunc(template.Pods, ownedBy(set)) {
			continue
		}
		if runs, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), &node, set); runs {
			pod := daemon.NewPod(set, node.Name)
			pod.Name = set.Name
			pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
			template.Pods = append(template.Pods, pod)
		}
	}
	return &template
}

// ownedBy goes by name, which survives an edited DaemonSet being laid over a dump.
func ownedBy(set *appsv1.DaemonSet) func(*v1.Pod) bool {
	return func(pod *v1.Pod) bool {
		owner := metav1.GetControllerOfNoCopy(pod)
		return owner != nil && owner.Kind == "DaemonSet" && owner.Name == set.Name && pod.Namespace == set.Namespace
	}
}

func isPreemptingNodeCritical(spec *v1.PodSpec) bool {
	return spec.PriorityClassName == scheduling.SystemNodeCritical &&
		ptr.Deref(spec.PreemptionPolicy, v1.PreemptLowerPriority) == v1.PreemptLowerPriority
}

func addDeprecatedLabels(labels map[string]string) {
	for current, old := range deprecatedLabels {
		if value, has := labels[current]; has {
			labels[old] = value
		}
	}
}

// claimsOf lists the claims that were made for these pods.
func claimsOf(pods []*v1.Pod, claims []*resourceapi.ResourceClaim) []*resourceapi.ResourceClaim {
	var owned []*resourceapi.ResourceClaim
	for _, pod := range pods {
		if len(pod.Spec.ResourceClaims) == 0 {
			continue
		}
		for _, claim := range claims {
			if claim.Namespace == pod.Namespace && metav1.IsControlledBy(claim, pod) {
				owned = append(owned, claim)
			}
		}
	}
	return owned
}
