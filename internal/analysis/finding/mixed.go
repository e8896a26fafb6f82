package finding

import (
	"context"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// mixedTypes finds the groups whose new nodes would hold other pods, or cost more, if the cloud started another of their types.
func mixedTypes(ctx context.Context, h *timeline.History) (found []Finding, err error) {
	for _, group := range h.First.Groups {
		mix, mixed := h.Source().Mixes[group.ID]
		if !mixed || group.Template == nil || group.Info.RealNode == nil {
			continue
		}
		t := newTypeTrial(h, group, mix)
		if err := t.run(ctx); err != nil {
			return nil, err
		}
		if len(t.details) > 0 {
			t.finding.Detail = strings.Join(t.details, "; ")
			found = append(found, t.finding)
		}
	}
	return found, nil
}

// typeTrial puts the pods of a group's new nodes on each of its other types.
type typeTrial struct {
	record *decision.Record
	group  *decision.Group
	mix    timeline.Mix
	// added is how many nodes the run added, and room how many more the group could have.
	added, room int
	podGroups   []*equivalence.PodGroup
	pods        int

	finding Finding
	details []string
}

func newTypeTrial(h *timeline.History, group *decision.Group, mix timeline.Mix) *typeTrial {
	pods := h.Layout.PodsOn(func(node decision.Node) bool { return node.NodeGroup == group.ID })
	t := &typeTrial{
		record: h.First, group: group, mix: mix, room: h.Last.Group(group.ID).Room(), pods: len(pods),
		podGroups: h.First.Flags.Scheduler.BuildPodGroups(pods), finding: Finding{Kind: MixedTypes, NodeGroup: group.ID, Workloads: kube.Workloads(pods)},
	}
	for _, up := range h.ScaleUps {
		if up.NodeGroup == group.ID {
			t.added += up.NewSize - up.CurrentSize
		}
	}
	return t
}

func (t *typeTrial) run(ctx context.Context) error {
	if t.pods+t.added == 0 {
		return nil
	}
	own, err := t.pack(ctx, t.group.Info.RealNode.Node)
	if err != nil {
		return err
	}
	t.price(t.mix.Price, 0) // Its range has the other types, and the other market.
	for _, other := range t.mix.OtherTypes {
		packed, err := t.pack(ctx, other.Node)
		if err != nil {
			return err
		}
		t.compare(other, own, packed)
	}
	t.describePrice()
	return nil
}

// typePacking is the pods on nodes of one type.
type typePacking struct {
	nodes   int
	refused sets.Set[string]
}

func (t *typeTrial) pack(ctx context.Context, hardware *v1.Node) (typePacking, error) {
	template := t.record.TemplateFrom(t.group, instances.WithHardware(t.group.Template.Node, hardware))

	packed := typePacking{refused: sets.New[string]()}
	rejections, err := t.record.Snapshot.Check(ctx, template, t.podGroups)
	if err != nil {
		return packed, err
	}
	var fitting []*equivalence.PodGroup
	for i, podGroup := range t.podGroups {
		if rejections[i] == nil {
			fitting = append(fitting, podGroup)
		} else {
			packed.refused.Insert(kube.Workloads(podGroup.Pods)...)
		}
	}
	if len(fitting) == 0 {
		return packed, nil
	}
	estimate, err := t.record.Snapshot.Estimate(ctx, template, fitting, scheduler.UpTo(t.pods))
	if err == nil {
		packed.nodes = estimate.NodeCount
	}
	return packed, err
}

func (t *typeTrial) compare(other instances.Alternative, own, packed typePacking) {
	refused := sets.List(packed.refused.Difference(own.refused))
	more := max(0, packed.nodes-own.nodes)
	t.finding.MoreNodes = max(t.finding.MoreNodes, min(more, t.room))
	t.price(other.Price, min(more, t.room))

	detail := fmt.Sprintf("the cloud may give %s nodes of %s, which ", t.group.ID, other.Title)
	switch {
	case len(refused) > 0:
		detail += "would not hold " + words.Some(refused, mostNames)
	case more > t.room:
		detail += "would leave pods without a node at its maximum size"
	case more > 0:
		t.details = append(t.details, detail+"would take "+words.Count(more, "more node"))
		return
	default:
		return
	}
	subjects := append(diag.Each(diag.Workload, refused), diag.NodeGroup(t.group.ID))
	t.finding.Diagnostics.Add(diag.OtherTypeRefuses.About(subjects, "%s", detail))
	t.details = append(t.details, detail)
}

// price notes the most that the new nodes, and some more, would cost beyond what they do here.
func (t *typeTrial) price(other *instances.Price, more int) {
	own := t.mix.Price
	if own == nil || t.added == 0 {
		return
	}
	if other == nil || other.Open {
		t.finding.Unpriced = true
	}
	if other != nil {
		most := float64(t.added+more) * (other.PerHour + other.Above)
		t.finding.MoreCost = max(t.finding.MoreCost, cost.RateOf(most-float64(t.added)*own.PerHour).Hourly)
	}
}

func (t *typeTrial) describePrice() {
	own := t.mix.Price
	if own == nil || t.added == 0 || own.Below+own.Above == 0 && !own.Open {
		return
	}
	least := cost.RateOf(own.PerHour - own.Below).Hourly
	most := cost.RateOf(own.PerHour + own.Above).Hourly
	detail := fmt.Sprintf("a new node of %s costs %v to %v an hour, as the cloud chooses", t.group.ID, least, most)
	if own.Open {
		detail = fmt.Sprintf("the cloud may give %s nodes that have no price here", t.group.ID)
	}
	t.details = append(t.details, detail)
}
