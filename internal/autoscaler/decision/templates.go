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
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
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
	for _, set := range a.daemonSets {
		pod := daemon.NewPod(set, "")
		pod.Name = set.Name
		pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
		a.forcedPods = append(a.forcedPods, pod)
	}
}

// builtTemplate is a group's new node. Views share it for as long as its origin stays the same.
type builtTemplate struct {
	// Template is nil if nothing says what a new node looks like.
	Template *scheduler.Template
	// RealNode is the node that arrives, if that is not a copy of Template. It plays no part in a decision.
	RealNode *scheduler.Template

	origin       templateOrigin
	charges      *nodeCharges
	limitCharges []limitCharge
	capacity     usage
	memo         answerMemo
}

// templateOrigin is all that a builtTemplate depends on, and that can change.
type templateOrigin struct {
	source             TemplateSource
	member             *knownNode
	declared, realNode *scheduler.Template
	generation         int
}

// findTemplate takes the group as the last View had it, or nil.
func (a *Autoscaler) findTemplate(group, last *givenGroup) {
	origin := templateOrigin{source: group.TemplateSource, declared: group.Info.Template, realNode: group.Info.RealNode, generation: a.cache.Generation()}
	if group.TemplateNode != "" {
		origin.member = a.known.byName[group.TemplateNode]
	}
	if last != nil && last.origin == origin {
		group.builtTemplate = last.builtTemplate
		return
	}

	group.builtTemplate = &builtTemplate{origin: origin}
	if origin.member != nil {
		group.Template = a.copyMember(group, origin.member.object)
	} else if group.TemplateSource == TemplateDeclared {
		group.Template = a.freshNode(group, *group.Info.Template, true)
		if !strings.HasPrefix(group.Info.Template.Node.Name, templatePrefix) { // One from a snapshot has them already, if it should.
			addDeprecatedLabels(group.Template.Node.Labels)
		}
	}
	group.RealNode = a.realNode(group)
	if group.Template != nil {
		group.charges = a.chargesOf(group.Template.Node)
		group.limitCharges = a.limitCharges(group.charges)
		group.capacity.add(group.Template.Node.Status.Capacity, 1)
	}
}

func (a *Autoscaler) copyMember(group *givenGroup, node *v1.Node) *scheduler.Template {
	member := scheduler.Template{Node: node, ResourceSlices: a.cluster.SlicesOn(node.Name), CSINode: a.csiNode(node.Name)}
	for _, pod := range a.copied[node.Name] {
		member.Pods = append(member.Pods, pod)
		member.ResourceClaims = append(member.ResourceClaims, a.ownClaims(pod)...)
	}

	template := a.freshNode(group, member, a.options.ForceDaemonSets)
	if declared := group.Info.Template; declared != nil && a.options.provider().FillsCopies {
		status := &template.Node.Status
		status.Capacity = filled(status.Capacity, declared.Node.Status.Capacity)
		status.Allocatable = filled(status.Allocatable, declared.Node.Status.Allocatable)
	}
	return template
}

// filled is a copy of the list, with the resources that only the other has.
func filled(list, other v1.ResourceList) v1.ResourceList {
	both := v1.ResourceList{}
	maps.Copy(both, other)
	maps.Copy(both, list)
	return both
}

func (v *View) chooseTemplateSource(group *givenGroup) {
	switch good := slices.IndexFunc(group.Members, v.isFitToCopy); {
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

func (v *View) isFitToCopy(node *v1.Node) bool {
	_, since := kube.Ready(node)
	return v.nodes.readiness[node] == ready && !v.isYounger(since, settlingTime) && !node.Spec.Unschedulable && !kube.BeingRemoved(node)
}

// freshNode is a member or a declared template as a new one of its group would be.
func (a *Autoscaler) freshNode(group *givenGroup, template scheduler.Template, allDaemonSets bool) *scheduler.Template {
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
	for i, set := range a.daemonSets {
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

// ownClaims lists the device claims that were made for a pod.
func (a *Autoscaler) ownClaims(pod *v1.Pod) []*resourceapi.ResourceClaim {
	var owned []*resourceapi.ResourceClaim
	for _, name := range kube.DeviceClaims(pod) {
		if claim := a.cluster.ResourceClaims.Get(name); claim != nil && metav1.IsControlledBy(claim, pod) {
			owned = append(owned, claim)
		}
	}
	return owned
}
