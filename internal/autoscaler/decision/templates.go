package decision

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	"k8s.io/kubernetes/pkg/controller/daemon"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// TemplateSource says where a group's idea of a new node came from.
type TemplateSource string

// The sources of a template, from the most preferred.
const (
	TemplateFromNode        TemplateSource = "Node"
	TemplateDeclared        TemplateSource = "Declared"
	TemplateFromUnreadyNode TemplateSource = "UnreadyNode"
	TemplateNone            TemplateSource = "None"
)

const templatePrefix = "template-node-for-"

// A node that became ready more recently than this may still lack DaemonSet pods.
const settlingTime = time.Minute

// The autoscaler gives declared templates these older names too, since real nodes may have them.
var deprecatedLabels = map[string]string{
	v1.LabelInstanceTypeStable: v1.LabelInstanceType,
	v1.LabelTopologyRegion:     v1.LabelFailureDomainBetaRegion,
	v1.LabelTopologyZone:       v1.LabelFailureDomainBetaZone,
}

func (a *Autoscaler) makeDaemonPods() {
	for _, set := range a.input.DaemonSets {
		pod := daemon.NewPod(set, "")
		pod.Name = set.Name
		pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
		a.forcedPods = append(a.forcedPods, pod)
	}
}

// buildTemplates leaves alone the groups that have kept theirs.
func (a *Autoscaler) buildTemplates(running []*v1.Pod) {
	var lacking []*givenGroup
	daemonPods := map[string][]*v1.Pod{}
	for _, group := range a.groups {
		if built := group.last != nil; !built { // Template can be nil in either case.
			lacking = append(lacking, group)
			if group.TemplateNode != "" {
				daemonPods[group.TemplateNode] = nil
			}
		}
	}
	for _, pod := range running {
		if pods, copied := daemonPods[kube.NodeOf(pod)]; copied && isCopiedWithNode(pod) {
			daemonPods[kube.NodeOf(pod)] = append(pods, pod)
		}
	}
	for _, group := range lacking {
		if name := group.TemplateNode; name != "" {
			member := simulator.Template{
				Node: a.nodes.byName[name], Pods: daemonPods[name], ResourceSlices: a.nodes.slices[name], CSINode: a.nodes.csiNodes[name],
				ResourceClaims: claimsOf(daemonPods[name], a.input.Cluster.ResourceClaims),
			}
			group.Template = a.freshNode(group, member, a.options.ForceDaemonSets)
			if declared := group.Info.Template; declared != nil && a.options.provider().FillsCopies {
				status := &group.Template.Node.Status
				status.Capacity = filled(status.Capacity, declared.Node.Status.Capacity)
				status.Allocatable = filled(status.Allocatable, declared.Node.Status.Allocatable)
			}
		} else if group.TemplateSource == TemplateDeclared {
			group.Template = a.freshNode(group, *group.Info.Template, true)
			if !strings.HasPrefix(group.Info.Template.Node.Name, templatePrefix) { // One from a snapshot has them already, if it should.
				addDeprecatedLabels(group.Template.Node.Labels)
			}
		}
		group.RealNode = a.realNode(group)
		group.last = &lastAnswers{}
		if group.Template != nil {
			group.charges = a.chargesOf(group.Template.Node)
		}
	}
}

func isCopiedWithNode(pod *v1.Pod) bool {
	return pod.DeletionTimestamp == nil && kube.StaysOnItsNode(pod)
}

// filled is a copy of the list, with the resources that only the other has.
func filled(list, other v1.ResourceList) v1.ResourceList {
	both := v1.ResourceList{}
	maps.Copy(both, other)
	maps.Copy(both, list)
	return both
}

func (a *Autoscaler) chooseTemplateSource(group *givenGroup) {
	switch good := slices.IndexFunc(group.Members, a.isFitToCopy); {
	case good >= 0:
		group.TemplateSource = TemplateFromNode
		group.TemplateNode = group.Members[good].Name
	case group.Info.Template != nil:
		group.TemplateSource = TemplateDeclared
	case len(group.Members) > 0:
		group.TemplateSource = TemplateFromUnreadyNode
		group.TemplateNode = group.Members[0].Name
	default:
		group.TemplateSource = TemplateNone
	}
}

func (a *Autoscaler) isFitToCopy(node *v1.Node) bool {
	_, since := kube.Ready(node)
	return a.nodes.readiness[node] == ready && !a.isYounger(since, settlingTime) && !node.Spec.Unschedulable && !kube.BeingRemoved(node)
}

// freshNode is a member or a declared template as a new one of its group would be.
func (a *Autoscaler) freshNode(group *givenGroup, template simulator.Template, allDaemonSets bool) *simulator.Template {
	node := *template.Node
	node.Name = templatePrefix + group.ID
	node.Labels = make(map[string]string, len(node.Labels)+1)
	maps.Copy(node.Labels, template.Node.Labels)
	node.Labels[v1.LabelHostname] = node.Name
	node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), a.options.isTransientTaint)
	node.Spec.Unschedulable = node.Spec.Unschedulable && !a.options.ScaleFromUnschedulable
	template.Node = &node
	template.Pods = slices.Clip(template.Pods)
	if !a.options.CSINodeAwareScheduling {
		template.CSINode = nil
	}

	own := template.Pods
	for i, set := range a.input.DaemonSets {
		forced := allDaemonSets || a.release.Has(releases.CriticalDaemonSetsOnCopies) && isPreemptingNodeCritical(&set.Spec.Template.Spec)
		if !forced || slices.ContainsFunc(own, OwnedBy(set)) {
			continue
		}
		if runs, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), &node, set); runs {
			template.Pods = append(template.Pods, a.forcedPods[i])
		}
	}
	return &template
}

// OwnedBy is for the pods of a template. It goes by name, since a DaemonSet that is laid over a dump has no UID.
func OwnedBy(set *appsv1.DaemonSet) func(*v1.Pod) bool {
	return func(pod *v1.Pod) bool {
		owner := metav1.GetControllerOfNoCopy(pod)
		if owner == nil { // As in the snapshots of releases before 1.32.
			return pod.Namespace == set.Namespace && strings.HasPrefix(pod.Name, set.Name+"-pod-")
		}
		return owner.Kind == "DaemonSet" && owner.Name == set.Name && pod.Namespace == set.Namespace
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
