package explain

import (
	"cmp"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// NewNode is what the autoscaler expects of a node group's next node.
type NewNode struct {
	*scheduler.Template
	// Resources has cpu and memory first, and the rest by name.
	Resources []Resource

	group   string
	members []*v1.Node
	// arriving is nil unless the real node differs from the template.
	arriving *NewNode
	// otherTypes are those that the cloud may start in its place.
	otherTypes []instances.Alternative
	// copiedFrom is empty for a declared template.
	copiedFrom string
	untainted  map[string]string
}

// Resource is how much of something a new node has for pending pods.
type Resource struct {
	Name                        v1.ResourceName
	Capacity, Allocatable, Free resource.Quantity
	// daemons are the pods that are there from the start, the largest first.
	daemons []daemonShare

	// free and summary are worded once, since thousands of details may quote them.
	free, summary string
}

// daemonShare is a DaemonSet or a static pod, and its share of a resource.
type daemonShare struct {
	name   string
	amount resource.Quantity
}

func describeNewNode(group *decision.Group, template *scheduler.Template) *NewNode {
	n := &NewNode{Template: template, group: group.ID, members: group.Members, copiedFrom: group.TemplateNode}
	n.untainted = n.findUntainted()
	rank := map[v1.ResourceName]int{v1.ResourceCPU: -2, v1.ResourceMemory: -1}
	byRank := func(a, b v1.ResourceName) int { return cmp.Or(rank[a]-rank[b], cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(n.Node.Status.Allocatable), byRank) {
		if r := n.measure(name); !r.Allocatable.IsZero() {
			n.Resources = append(n.Resources, r)
		}
	}
	return n
}

func (n *NewNode) measure(name v1.ResourceName) Resource {
	status := &n.Node.Status
	r := Resource{Name: name, Capacity: status.Capacity[name], Allocatable: status.Allocatable[name], Free: status.Allocatable[name].DeepCopy()}
	for _, pod := range n.Pods {
		if amount := request(kube.Requests(pod), name); amount.Sign() > 0 {
			r.Free.Sub(amount)
			r.daemons = append(r.daemons, daemonShare{daemonName(pod), amount})
		}
	}
	if r.Free.Sign() < 0 {
		r.Free = resource.Quantity{}
	}
	slices.SortStableFunc(r.daemons, func(a, b daemonShare) int { return b.amount.Cmp(a.amount) })

	r.free = words.Amount(name, r.Free)
	r.summary = "a new node has " + r.free + " free"
	switch allocatable := words.Amount(name, r.Allocatable) + " allocatable"; {
	case len(r.daemons) > 0:
		r.summary += " (" + allocatable + ", " + r.TakenBy() + ")"
	case r.Capacity.Cmp(r.Allocatable) > 0:
		r.summary += " (" + words.Amount(name, r.Capacity) + " capacity, " + allocatable + ")"
	}
	return r
}

// TakenBy is "1 taken by DaemonSet logs", or empty.
func (r *Resource) TakenBy() string {
	shares := make([]string, len(r.daemons))
	for i, share := range r.daemons {
		by := " by "
		if i == 0 {
			by = " taken by "
		}
		shares[i] = words.Amount(r.Name, share.amount) + by + share.name
	}
	return words.Some(shares, 3)
}

// resource is nil if the node has none of it.
func (n *NewNode) resource(name v1.ResourceName) *Resource {
	if at := slices.IndexFunc(n.Resources, func(r Resource) bool { return r.Name == name }); at >= 0 {
		return &n.Resources[at]
	}
	return nil
}

// subject names the new node in a detail. It says where the node came from, since a gap in a declared template may be a mistake.
func (n *NewNode) subject() string {
	if n.copiedFrom == "" {
		return "the declared template"
	}
	return "a new node (a copy of " + n.copiedFrom + ")"
}

// request counts the pod itself as one of a node's pods.
func request(requests v1.ResourceList, name v1.ResourceName) resource.Quantity {
	if name == v1.ResourcePods {
		return *resource.NewQuantity(1, resource.DecimalSI)
	}
	return requests[name]
}

func daemonName(pod *v1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "DaemonSet" {
		return "DaemonSet " + owner.Name
	}
	return "pod " + pod.Name
}

// Zones lists those that the group's members are in.
func (n *NewNode) Zones() []string {
	zones := sets.New[string]()
	for _, member := range n.members {
		zones.Insert(member.Labels[v1.LabelTopologyZone])
	}
	return sets.List(zones.Delete(""))
}
