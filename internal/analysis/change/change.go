// Package change names the steps of a fix as plain values, words them, and carries them out on copies.
package change

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Change is one step of a fix. Its action's words show which fields it uses.
type Change struct {
	Action                Action
	NodeGroup, Key, Value string
	Namespace             string
	Effect                v1.TaintEffect
	From, To              int
}

// Action is a kind of Change.
type Action int

// The actions: on a pod, on a group's nodes, on other objects, on a group, and on the autoscaler's flags.
const (
	Tolerate Action = iota
	RemoveNodeSelector
	RemoveNodeAffinity
	PreferAffinity
	PreferAntiAffinity
	SoftenSpread
	HonorTaints
	FreeHostPort
	LowerRequest

	LabelNodes
	DeclareLabel
	DeclareResource
	AddNodeGroup
	RemoveTaint

	SplitByZone
	DeclareDevices
	CopyDevices
	DelayBinding
	AddStorageClass
	SetStorageClass
	UnselectNode
	AllowUnavailable
	DeletePod
	DeclareCSIDriver
	InstallCSIDriver
	RaiseAttachLimit
	RaiseQuota

	EndBackoff
	RestoreHealth
	RaiseMaxSize

	NameStartupTaint
	LowerPriorityCutoff
	AwareOfCSINodes
	ScaleUpFromZero
	AllowPartialScaleUp
	RaiseOKUnreadyCount
	RaiseMaxNodesPerScaleUp
	RaiseMaxNodesTotal
	RaiseTotal
)

var actions = map[Action]struct {
	words   string
	pod     func(*v1.Pod, Change)
	node    func(*v1.Node, Change)
	input   func(*decision.Input, Change)
	options func(*decision.Options, Change)
}{
	Tolerate:           {words: "add a toleration for {taint}", pod: tolerate},
	RemoveNodeSelector: {words: "remove {key} from the pod's nodeSelector", pod: func(pod *v1.Pod, c Change) { delete(pod.Spec.NodeSelector, c.Key) }},
	RemoveNodeAffinity: {words: "remove {key} from the pod's required node affinity", pod: removeNodeAffinity},
	PreferAffinity:     {words: "make the pod's affinity over {key} preferred", pod: dropAffinityTerms},
	PreferAntiAffinity: {words: "make the pod's anti-affinity over {key} preferred", pod: dropAffinityTerms},
	SoftenSpread:       {words: "set whenUnsatisfiable: ScheduleAnyway on the pod's spread over {key}", pod: softenSpread},
	HonorTaints:        {words: "set nodeTaintsPolicy: Honor on the pod's spread over {key}, which counts the domain {value} though the pod does not tolerate its taints", pod: honorTaints},
	FreeHostPort:       {words: "stop using host port {from}/{key}", pod: freeHostPort},
	LowerRequest:       {words: "lower the pod's {key} request to {value}", pod: lowerRequest},

	LabelNodes:      {words: "add the label {key}={value} to the nodes of {group}", node: setLabel},
	DeclareLabel:    {words: "declare the label {key}={value} in the template of {group}, if its nodes have it", node: setLabel},
	DeclareResource: {words: "declare {key}: {value} in the template of {group}, if its nodes have that", node: setResource},
	AddNodeGroup:    {words: "add a node group like {group} with {key}={value}", node: setLabel},
	RemoveTaint:     {words: "remove the taint {taint} from those nodes of {group} that have it", node: removeTaint},

	SplitByZone:      {words: "split {group} into one node group for each zone ({value}), each with a maxSize of {to}", input: splitByZone},
	DeclareDevices:   {words: "declare a resource slice of {key} with {devices} in the template of {group}, if its nodes have that", input: declareDevices},
	CopyDevices:      {words: "declare the resource slices of node {key} in the template of {group}, if its nodes have such devices", input: copyDevices},
	DelayBinding:     {words: "recreate StorageClass {key} with volumeBindingMode: WaitForFirstConsumer", input: delayBinding},
	AddStorageClass:  {words: "add a StorageClass {key} like {value}, if the cluster has none of that name", input: addStorageClass},
	SetStorageClass:  {words: "set storageClassName: {value} on the unbound claims in namespace {namespace} that have none", input: setStorageClass},
	UnselectNode:     {words: "remove the annotation " + volume.AnnSelectedNode + " from the claim {namespace}/{key}", input: unselectNode},
	AllowUnavailable: {words: "set maxUnavailable: 1 on Deployment {key}, so that an old pod makes room first"},
	DeletePod:        {words: "delete the pod {namespace}/{key}, which otherwise keeps its old template"},

	DeclareCSIDriver: {words: "declare the CSI driver {key} in the template of {group}, if its nodes have it", input: setCSIDriver},
	InstallCSIDriver: {words: "install the CSI driver {key} on the nodes of {group}", input: setCSIDriver},
	RaiseAttachLimit: {words: "give {group} nodes with an attach limit of {to} or more for {key}", input: setCSIDriver},
	RaiseQuota:       {words: "raise {key} in {value} to {to}{suffix}", input: raiseQuota},

	EndBackoff:    {words: "wait until the backoff of {group} ends"},
	RestoreHealth: {words: "bring {group} back to health"},
	RaiseMaxSize:  {words: "raise the maxSize of {group} from {from} to {to}"},

	NameStartupTaint:        {words: "set --startup-taint={key}, if new nodes lose that taint once they have started", options: nameStartupTaint},
	LowerPriorityCutoff:     {words: "lower --expendable-pods-priority-cutoff to {to}", options: func(o *decision.Options, c Change) { o.ExpendablePriorityCutoff = &c.To }},
	AwareOfCSINodes:         {words: "set --enable-csi-node-aware-scheduling", options: func(o *decision.Options, _ Change) { o.CSINodeAwareScheduling = true }},
	ScaleUpFromZero:         {words: "set --scale-up-from-zero=true", options: func(o *decision.Options, _ Change) { o.DisableScaleUpFromZero = false }},
	AllowPartialScaleUp:     {words: "do without --all-or-nothing", options: func(o *decision.Options, _ Change) { o.AllOrNothing = false }},
	RaiseOKUnreadyCount:     {words: "raise --ok-total-unready-count to {to}", options: func(o *decision.Options, c Change) { o.OKUnreadyCount = &c.To }},
	RaiseMaxNodesPerScaleUp: {words: "raise --max-nodes-per-scaleup to {to}", options: func(o *decision.Options, c Change) { o.MaxNodesPerScaleUp = &c.To }},
	RaiseMaxNodesTotal:      {words: "raise --max-nodes-total to {to}", options: func(o *decision.Options, c Change) { o.MaxNodesTotal = c.To }},
	RaiseTotal:              {words: "raise the maximum of {flag} to {to}", options: raiseTotal},
}

func (c Change) String() string { return c.fill(actions[c.Action].words) }

func (c Change) fill(text string) string {
	return strings.NewReplacer(
		"{group}", c.NodeGroup, "{key}", c.Key, "{value}", c.Value, "{from}", strconv.Itoa(c.From), "{to}", strconv.Itoa(c.To),
		"{namespace}", c.Namespace, "{suffix}", map[string]string{"memory": "Gi"}[c.Key], "{devices}", words.Count(c.To, "device"),
		"{taint}", (&v1.Taint{Key: c.Key, Value: c.Value, Effect: c.Effect}).ToString(), "{flag}", decision.TotalOf(c.Key).Flag,
	).Replace(text)
}

// EditsPod reports whether the change is to a pod's manifest.
func (c Change) EditsPod() bool { return actions[c.Action].pod != nil }

// WeakensPod reports whether the change gives up something that the pod asked for, and could have had.
func (c Change) WeakensPod() bool { return c.EditsPod() && c.Action != HonorTaints }

// EditsNode reports whether the change is to what a group's nodes look like.
func (c Change) EditsNode() bool { return actions[c.Action].node != nil }

// EditsInput reports whether the change is one that Input carries out.
func (c Change) EditsInput() bool { return actions[c.Action].input != nil }

// RaisesLimit reports whether the change only allows more nodes.
func (c Change) RaisesLimit() bool {
	return slices.Contains([]Action{RaiseMaxSize, RaiseMaxNodesPerScaleUp, RaiseMaxNodesTotal, RaiseTotal, RaiseQuota}, c.Action)
}

// Resembles is true for equal changes, and for two that lower the same request by different amounts.
func (c Change) Resembles(other Change) bool {
	return c == other || c.Action == LowerRequest && other.Action == LowerRequest && c.Key == other.Key
}

// Node returns a copy with the changes that are to nodes.
func Node(original *v1.Node, changes []Change) *v1.Node {
	node := original.DeepCopy()
	for _, c := range changes {
		if c.EditsNode() {
			actions[c.Action].node(node, c)
		}
	}
	return node
}

// NewNode is Node for the node that the autoscaler expects, which has no start-up taints.
func NewNode(original *v1.Node, changes []Change) *v1.Node {
	node := Node(original, changes)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint v1.Taint) bool {
		return slices.Contains(changes, Change{Action: NameStartupTaint, Key: taint.Key})
	})
	return node
}

// Options returns a copy with the changes that are to flags.
func Options(options decision.Options, changes []Change) decision.Options {
	for _, c := range changes {
		if edit := actions[c.Action].options; edit != nil {
			edit(&options, c)
		}
	}
	return options
}

func setLabel(node *v1.Node, c Change) { metav1.SetMetaDataLabel(&node.ObjectMeta, c.Key, c.Value) }

func removeTaint(node *v1.Node, c Change) {
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint v1.Taint) bool { return taint.Key == c.Key && taint.Effect == c.Effect })
}

func nameStartupTaint(o *decision.Options, c Change) {
	o.StartupTaints = append(slices.Clip(o.StartupTaints), c.Key)
}

func setResource(node *v1.Node, c Change) {
	added := v1.ResourceList{v1.ResourceName(c.Key): resource.MustParse(c.Value)}
	for _, list := range []*v1.ResourceList{&node.Status.Capacity, &node.Status.Allocatable} {
		if *list == nil {
			*list = v1.ResourceList{}
		}
		maps.Copy(*list, added)
	}
}

func raiseTotal(o *decision.Options, c Change) {
	switch most := int64(c.To); c.Key {
	case "cpu":
		o.MaxCores = &most
	case "memory":
		o.MaxMemoryGiB = &most
	default:
		o.MaxGPUs = maps.Clone(o.MaxGPUs)
		o.MaxGPUs[c.Key] = most
	}
}
