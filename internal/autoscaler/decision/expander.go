package decision

import (
	"context"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Expander is a step of the expander chain: it returns the best of the offers,
// several if it cannot tell them apart, or none to refuse them all.
type Expander func(ctx context.Context, offers []Offer) ([]Offer, error)

// Offer is a way to grow, as a custom Expander sees it. What it points to is read-only.
type Offer struct {
	// NodeGroup is the caller's own value from Input.NodeGroups.
	NodeGroup NodeGroup
	Template  *scheduler.Template
	NodeCount int
	Pods      []*v1.Pod
}

// ExpanderNames are the built-in expanders.
var ExpanderNames = []string{"least-waste", "most-pods", "least-nodes", "priority", "price", "random"}

// scorers has those that rank the offers. An offer may get no score.
var scorers = map[string]func(*loop, *Candidate) (score float64, scored bool){
	"least-waste": func(_ *loop, c *Candidate) (float64, bool) { return c.waste(), true },
	"most-pods":   func(_ *loop, c *Candidate) (float64, bool) { return float64(c.PodCount), true },
	"least-nodes": func(_ *loop, c *Candidate) (float64, bool) { return float64(c.NodeCount), true },
	"priority":    (*loop).priorityScore,
	"price":       (*loop).priceScore,
}

// HighestWins is false for the expanders under which the lowest score wins.
func HighestWins(expander string) bool { return expander == "most-pods" || expander == "priority" }

func beats(expander string, score, other float64) bool {
	if HighestWins(expander) {
		return score > other
	}
	return score < other
}

func (a *Autoscaler) readExpanders(input *Input) error {
	for i, name := range a.options.Expanders {
		switch {
		case slices.Contains(a.options.Expanders[:i], name):
			return fmt.Errorf("expander %q is in the chain twice", name)
		case a.options.CustomExpanders[name] != nil:
		case !slices.Contains(ExpanderNames, name):
			return fmt.Errorf("unknown expander %q: want %s", name, strings.Join(ExpanderNames, ", "))
		case name == "priority":
			a.priorities = a.readPriorities(input)
		}
	}
	return nil
}

// choose runs the expander chain, and records the options. It returns nil if a step refused every offer.
func (l *loop) choose(ctx context.Context, offers []*Candidate) (best *Candidate, err error) {
	l.warnOfRandomDefault(offers)
	left := offers
	for _, name := range l.options.Expanders {
		kept, err := l.expand(ctx, name, left)
		if err != nil {
			return nil, fmt.Errorf("expander %s: %w", name, err)
		}
		for _, offer := range left {
			offer.EliminatedBy = name
		}
		for _, offer := range kept {
			offer.EliminatedBy = ""
		}
		left = kept
		if len(left) <= 1 {
			break
		}
	}
	if len(left) > 0 {
		best = l.breakTie(left)
		best.Chosen = true
	}
	l.record.Options = make([]Option, len(offers))
	for i, offer := range offers {
		if offer.Scores == nil {
			offer.Scores = map[string]float64{}
		}
		l.record.Options[i] = offer.Option
	}
	return best, nil
}

func (l *loop) warnOfRandomDefault(offers []*Candidate) {
	release := l.view.release
	if len(offers) < 2 || release.Has(releases.LeastWasteByDefault) || l.options.Expanders[0] != "random" {
		return
	}
	ids := make([]string, len(offers))
	for i, offer := range offers {
		ids[i] = offer.Group.ID
	}
	l.record.Diagnostics.AddNew(diag.Examined.About(diag.Each(diag.NodeGroup, ids),
		"the default expander of release %s is random, so any of these groups could win: %s", release, words.Some(ids, 10)))
}

// expand is one step of the chain.
func (l *loop) expand(ctx context.Context, name string, offers []*Candidate) ([]*Candidate, error) {
	if custom := l.options.CustomExpanders[name]; custom != nil {
		return askCustom(ctx, custom, offers)
	}
	if name == "random" {
		return []*Candidate{l.breakTie(offers)}, nil
	}
	var best []*Candidate
	for _, offer := range offers {
		score, scored := scorers[name](l, offer)
		if !scored {
			continue
		}
		offer.Scores = offer.Group.memo.withScore(offer.Scores, name, score)
		switch {
		case len(best) == 0 || beats(name, score, best[0].Scores[name]):
			best = []*Candidate{offer}
		case score == best[0].Scores[name]:
			best = append(best, offer)
		}
	}
	if len(best) == 0 && name == "priority" { // With nothing to go by, it keeps them all.
		return offers, nil
	}
	return best, nil
}

func (l *loop) breakTie(offers []*Candidate) *Candidate {
	if len(offers) == 1 {
		return offers[0]
	}
	for _, offer := range offers {
		offer.Tied = true
	}
	return offers[l.random.IntN(len(offers))]
}

// waste is the unused share of the new nodes' cpu plus that of their memory.
func (c *Candidate) waste() float64 {
	capacity := &c.Group.capacity
	nodes := float64(c.NodeCount)
	unused := func(used, all float64) float64 {
		if all <= 0 {
			return 0
		}
		return (all - used) / all
	}
	return unused(c.requested.milliCPU, capacity.milliCPU*nodes) + unused(c.requested.memory, capacity.memory*nodes)
}

func askCustom(ctx context.Context, expander Expander, candidates []*Candidate) ([]*Candidate, error) {
	offers := make([]Offer, len(candidates))
	for i, c := range candidates {
		offers[i] = Offer{NodeGroup: original(c.Group.Source), Template: c.Group.Template, NodeCount: c.NodeCount}
		for j, podGroup := range c.PodGroups {
			offers[i].Pods = append(offers[i].Pods, podGroup.Pods[:c.packed[j]]...)
		}
	}
	kept, err := expander(ctx, offers)
	return slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool {
		return !slices.ContainsFunc(kept, func(offer Offer) bool { return offer.NodeGroup != nil && offer.NodeGroup.Id() == c.Group.ID })
	}), err
}
