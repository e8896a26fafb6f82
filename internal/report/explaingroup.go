package report

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/go-logr/logr"
	"k8s.io/kubernetes/pkg/controller/daemon"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/analysis/finding"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// GroupExplanation is how the autoscaler sees one node group, and why it grew or did not.
type GroupExplanation struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	result.NodeGroupStatus
	AddedNodes int `json:"addedNodes"`
	// SkipReasons are all that keeps it from growing, where SkipReason is the first.
	SkipReasons []explain.Obstacle `json:"restraints"`

	Labels    map[string]string `json:"labels"`
	Taints    []string          `json:"taints"`
	Resources []GroupResource   `json:"resources"`
	Devices   []string          `json:"devices"`
	Notes     []string          `json:"notes"`

	Offers     []GroupOffer         `json:"offers"`
	Balancing  []explain.Similarity `json:"balancing"`
	Incomplete []string             `json:"incomplete"`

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
	Loop     int              `json:"loop"`
	Option   decision.Option  `json:"option"`
	Winner   *decision.Option `json:"winner,omitempty"`
	TiedWith []string         `json:"tiedWith"`

	others int
	// steps are those of the chain that the option met.
	steps []string
}

// ExplainGroup answers for a node group.
func (d *Document) ExplainGroup(name string) (*GroupExplanation, error) {
	group, err := d.Finished.Prepared.Found.OneNamed(name)
	if err != nil {
		return nil, err
	}
	name = group.ID
	e := &GroupExplanation{
		APIVersion: d.APIVersion, Kind: "NodeGroupExplanation", NodeGroupStatus: d.status(name), AddedNodes: d.growth()[name],
		SkipReasons: d.explainer.SkipReasons(name), Balancing: d.explainer.Similarities(name), Incomplete: d.Incomplete, document: d,
	}
	for _, f := range d.Findings {
		if f.NodeGroup == name || f.Kind == finding.UngroupedGPU {
			e.Notes = append(e.Notes, sentence(f.Detail)+".")
		}
	}
	if node := d.explainer.NewNode(name); node != nil {
		e.describe(node)
	}
	for i, l := range d.loops() {
		at := slices.IndexFunc(l.Options, func(option decision.Option) bool { return option.NodeGroup == name })
		if at < 0 {
			continue
		}
		offer := GroupOffer{Loop: i + 1, Option: l.Options[at], others: len(l.Options) - 1, steps: d.stepsMet(l.Options, l.Options[at])}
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

func (e *GroupExplanation) describe(node *explain.NewNode) {
	e.Labels = map[string]string{}
	e.Devices = node.Devices()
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
	input := e.document.input
	if e.TemplateNode != "" && input.NodeGroupInfos[e.Name].Template != nil {
		e.Notes = append(e.Notes, "Its declared template is not used while it has a healthy node to copy.")
	}
	e.Notes = append(e.Notes, e.document.typeNotes(e.Name)...)
	if zones := node.Zones(); len(zones) > 1 {
		e.Notes = append(e.Notes, fmt.Sprintf("Its nodes are in the zones %s, but the autoscaler expects every new one in %s. Pods that need a zone need a group for each.",
			words.Some(zones, 6), node.Node.Labels[v1.LabelTopologyZone]))
	}
	for _, set := range input.DaemonSets {
		if runs, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), node.Node, set); runs && !slices.ContainsFunc(node.Pods, decision.OwnedBy(set)) {
			e.Notes = append(e.Notes, fmt.Sprintf("DaemonSet %s will run there too, but is not counted, since %s lacks it (see --force-ds).", set.Name, e.TemplateNode))
		}
	}
}
