package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

const mostCompared = 10

// Table writes the explanation for a terminal.
func (e *GroupExplanation) Table(w io.Writer, colour bool) error {
	t := &terminal{colour: colour, names: e.document.names}
	switch {
	case e.AddedNodes > 0:
		t.linef(green, "Node group %s: grows by %s", e.Name, words.Count(e.AddedNodes, "node"))
	case e.SkipReason != "":
		t.linef(red, "Node group %s: skipped", e.Name)
	default:
		t.linef(bold, "Node group %s: does not grow", e.Name)
	}
	if t.names[e.Name] != "" {
		t.line(plain, "  Id "+e.Name)
	}
	size := fmt.Sprintf("Size %d (min %d, max %d), %s, %d upcoming, %s", e.TargetSize, e.MinSize, e.MaxSize, words.Count(e.Members, "member"), e.UpcomingNodes, e.State)
	if e.PricePerHour != nil {
		size += ", " + money(*e.PricePerHour) + " an hour for each node"
	}
	t.linef(plain, "  %s", size)
	if e.AddedNodes > 0 && len(e.SkipReasons) > 0 {
		t.linef(plain, "  It then stops:")
	}
	for _, o := range e.SkipReasons {
		t.linef(plain, "  - %s: %s", o.Reason, o.Detail)
	}
	if e.TemplateSource != decision.TemplateNone {
		e.newNode(t)
		e.expander(t)
		e.balancing(t)
	}
	t.incomplete(e.Incomplete)
	return t.flush(w)
}

func (e *GroupExplanation) newNode(t *terminal) {
	t.heading(bold, "A new node, %s", map[decision.TemplateSource]string{
		decision.TemplateFromNode:        "copied from its member " + e.TemplateNode,
		decision.TemplateDeclared:        "from the declared template",
		decision.TemplateFromUnreadyNode: "copied from its member " + e.TemplateNode + ", for want of a healthy one or a declared template",
	}[e.TemplateSource])
	rows := [][]string{{"RESOURCE", "CAPACITY", "ALLOCATABLE", "FREE"}}
	for _, r := range e.Resources {
		rows = append(rows, []string{r.Name, r.Capacity, r.Allocatable, r.Free, r.TakenBy})
	}
	t.columns(2, dim, rows)
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(e.Labels)) {
		labels = append(labels, key+"="+e.Labels[key])
	}
	rows = nil
	for i, list := range [][]string{labels, e.Taints, e.Devices} {
		title := []string{"Labels", "Taints", "Devices"}[i]
		for _, item := range list {
			rows = append(rows, []string{title, item})
			title = ""
		}
	}
	t.columns(2, plain, rows)
	for _, note := range e.Notes {
		t.linef(yellow, "  %s", note)
	}
}

func (e *GroupExplanation) expander(t *terminal) {
	d := e.document
	t.heading(bold, "Expander %s", strings.Join(d.flags.Expanders, ","))
	if len(e.Offers) == 0 {
		t.linef(plain, "  It made no offer: %s.", e.whyNoOffer())
	}
	for _, offer := range first(e.Offers, mostCompared) {
		own := offer.Option
		when := "It"
		if len(d.Loops) > 1 {
			when = fmt.Sprintf("In %s %d it", d.loopWord(), offer.Loop)
		}
		result := cmp.Or(optionWords(own), "not chosen")
		if len(offer.TiedWith) > 0 {
			result += ", with " + words.Some(offer.TiedWith, mostNodeGroups) + " (see --seed)"
		} else if own.Chosen && offer.others == 0 {
			result += ", as the only offer"
		}
		t.linef(plain, "  %s offered %s for %s: %s.", when, words.Count(own.NodeCount, "node"), words.Count(own.PodCount, "pod"), result)
		var rows [][]string
		for _, step := range offer.steps {
			rows = append(rows, offer.step(step))
		}
		t.columns(4, plain, rows)
	}
	if len(e.Offers) > mostCompared {
		t.linef(dim, "  and %s; -o json lists them all", words.Count(len(e.Offers)-mostCompared, "more loop"))
	}
}

func (offer GroupOffer) step(expander string) []string {
	_, scored := offer.Option.Scores[expander]
	switch {
	case scored:
	case expander == "priority":
		return []string{expander, "no score: no expression of the priority ConfigMap matches its id"}
	case expander == "price":
		return []string{expander, "no score: it has no pricePerHour"}
	default:
		return []string{expander, "no score"}
	}
	text := "scores " + scoreWords(offer.Option, expander)
	if offer.Winner != nil && !offer.Option.Chosen {
		text += fmt.Sprintf(", against %s for %s", scoreWords(*offer.Winner, expander), offer.Winner.NodeGroup)
	}
	if decision.HighestWins(expander) {
		return []string{expander, text + " (highest wins)"}
	}
	return []string{expander, text + " (lowest wins)"}
}

func (e *GroupExplanation) whyNoOffer() string {
	switch d := e.document; {
	case e.SkipReason != "":
		return "it is skipped"
	case d.Verdict != decision.ScaleUpSuccessful && d.Verdict != decision.ScaleUpNoOptionsAvailable:
		return d.headline()
	case d.flags.AllOrNothing:
		return "it cannot hold every pod"
	case len(e.SkipReasons) > 0:
		return "it may add no node"
	}
	return "no pod that needs a node fits it (the command explain POD says why)"
}

func (e *GroupExplanation) balancing(t *terminal) {
	if len(e.Balancing) == 0 {
		return
	}
	if e.document.flags.BalanceSimilarNodeGroups {
		t.heading(bold, "Balancing")
	} else {
		t.heading(bold, "Balancing is off; with --balance-similar-node-groups")
	}
	var rows [][]string
	for _, other := range first(e.Balancing, mostCompared) {
		name := other.NodeGroup
		if len(other.Differences) == 0 {
			rows = append(rows, []string{name, "similar: they share a scale-up"})
		}
		for _, difference := range first(other.Differences, mostDetailed) {
			rows = append(rows, []string{name, difference})
			name = ""
		}
		if more := len(other.Differences) - mostDetailed; more > 0 {
			rows = append(rows, []string{"", "and " + words.Count(more, "more difference")})
		}
	}
	t.columns(2, plain, rows)
	if len(e.Balancing) > mostCompared {
		t.linef(dim, "  and %s; -o json lists them all", words.Count(len(e.Balancing)-mostCompared, "more group"))
	}
	if e.Balancing[0].LabelsOnly && len(e.document.flags.BalancingLabels) == 0 {
		t.linef(dim, "  --balancing-ignore-label lets a label differ.")
	}
}
