package report

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/go-logr/logr"
	"k8s.io/kubernetes/pkg/controller/daemon"

	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/obstacle"
	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// GroupExplanation is how the autoscaler sees one node group, and why it grew or did not.
type GroupExplanation struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	orchestrator.NodeGroupStatus
	AddedNodes int `json:"addedNodes"`
	// Restraints are all that keeps it from growing, where SkipReason is the first.
	Restraints []obstacle.Obstacle `json:"restraints"`

	Labels    map[string]string `json:"labels"`
	Taints    []string          `json:"taints"`
	Resources []GroupResource   `json:"resources"`
	Devices   []string          `json:"devices"`
	Notes     []string          `json:"notes"`

	Offers    []GroupOffer        `json:"offers"`
	Balancing []evidence.Likeness `json:"balancing"`

	document *Document
}

// GroupResource is one resource of a new node.
type GroupResource struct {
	Name        string `json:"name"`
	Capacity    string `json:"capacity"`
	Allocatable string `json:"allocatable"`
	Free        string `json:"free"`
	TakenBy     string `json:"takenBy,omitempty"`
}

// GroupOffer is the group's option in one loop, beside the one that won.
type GroupOffer struct {
	Loop     int                  `json:"loop"`
	Option   orchestrator.Option  `json:"option"`
	Winner   *orchestrator.Option `json:"winner,omitempty"`
	TiedWith []string             `json:"tiedWith"`

	rivals int
	// steps are those of the chain that the option met.
	steps []string
}

// ExplainGroup answers for a node group.
func (d *Document) ExplainGroup(name string) (*GroupExplanation, error) {
	if !slices.ContainsFunc(d.NodeGroups, func(s orchestrator.NodeGroupStatus) bool { return s.Name == name }) {
		var names []string
		for _, group := range d.NodeGroups {
			names = append(names, group.Name)
		}
		return nil, fmt.Errorf("there is no node group named %q among the input's %d: %s", name, len(names), words.Some(names, 10))
	}
	e := &GroupExplanation{
		APIVersion: d.APIVersion, Kind: "NodeGroupExplanation", NodeGroupStatus: d.status(name), AddedNodes: d.growth()[name],
		Restraints: d.witness.Restraints(name), Balancing: d.witness.Likeness(name), document: d,
	}
	if node := d.witness.NewNode(name); node != nil {
		e.describe(node)
	}
	for i, l := range d.loops() {
		at := slices.IndexFunc(l.Options, func(option orchestrator.Option) bool { return option.NodeGroup == name })
		if at < 0 {
			continue
		}
		offer := GroupOffer{Loop: i + 1, Option: l.Options[at], rivals: len(l.Options) - 1, steps: d.stepsMet(l.Options, l.Options[at])}
		if best := d.ranked(l.Options)[0]; best.Chosen {
			offer.Winner = &best
		}
		if offer.Option.Tied {
			offer.TiedWith = slices.DeleteFunc(tiedIn(l), func(other string) bool { return other == name })
		}
		e.Offers = append(e.Offers, offer)
	}
	return e, nil
}

func (e *GroupExplanation) describe(node *obstacle.NewNode) {
	e.Labels, e.Devices = map[string]string{}, node.Devices()
	for key, value := range node.Node.Labels {
		if key != v1.LabelHostname {
			e.Labels[key] = value
		}
	}
	for _, taint := range node.Node.Spec.Taints {
		e.Taints = append(e.Taints, taint.ToString())
	}
	for _, r := range node.Resources {
		e.Resources = append(e.Resources, GroupResource{
			string(r.Name), words.Amount(r.Name, r.Capacity), words.Amount(r.Name, r.Allocatable), words.Amount(r.Name, r.Free), r.TakenBy(),
		})
	}
	input := &e.document.scenario.Input
	if e.TemplateNode != "" && input.NodeGroupInfos[e.Name].Template != nil {
		e.Notes = append(e.Notes, "Its declared template is not used while it has a healthy node to copy.")
	}
	if zones := node.Zones(); len(zones) > 1 {
		e.Notes = append(e.Notes, fmt.Sprintf("Its nodes are in the zones %s, but the autoscaler expects every new one in %s. Pods that need a zone need a group for each.",
			words.Some(zones, 6), node.Node.Labels[v1.LabelTopologyZone]))
	}
	for _, set := range input.DaemonSets {
		present := slices.ContainsFunc(node.Pods, func(pod *v1.Pod) bool {
			owner := metav1.GetControllerOfNoCopy(pod)
			return owner != nil && owner.Name == set.Name && pod.Namespace == set.Namespace
		})
		if runs, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), node.Node, set); runs && !present {
			e.Notes = append(e.Notes, fmt.Sprintf("DaemonSet %s will run there too, but is not counted, since %s lacks it (see --force-ds).", set.Name, e.TemplateNode))
		}
	}
}
