package orchestrator

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/simulator"
)

// Expander is a step of the expander chain: it returns the best of the offers,
// several if it cannot tell them apart, or none to refuse them all.
type Expander func(ctx context.Context, offers []Offer) ([]Offer, error)

// Offer is a way to grow, as a custom Expander sees it. What it points to is read-only.
type Offer struct {
	// NodeGroup is the caller's own value from Input.NodeGroups.
	NodeGroup NodeGroup
	Template  *simulator.Template
	NodeCount int
	Pods      []*v1.Pod
}

// filter is an expander over our own type.
type filter func(context.Context, []*candidate) ([]*candidate, error)

type expanderChain struct {
	names   []string
	filters []filter
	random  *rand.Rand
}

func (s *simulation) newExpanderChain() (*expanderChain, error) {
	chain := &expanderChain{names: s.options.expanders(), random: rand.New(rand.NewPCG(uint64(s.options.Seed), 0))}
	for i, name := range chain.names {
		if slices.Contains(chain.names[:i], name) {
			return nil, fmt.Errorf("expander %q is in the chain twice", name)
		}
		step := s.filterNamed(name)
		if step == nil {
			return nil, fmt.Errorf("unknown expander %q: want least-waste, most-pods, least-nodes, priority, price or random", name)
		}
		chain.filters = append(chain.filters, step)
	}
	return chain, nil
}

func (s *simulation) filterNamed(name string) filter {
	if custom := s.options.CustomExpanders[name]; custom != nil {
		return customFilter(custom)
	}
	switch name {
	case "least-waste":
		return keepBest(name, lowest, func(c *candidate) (float64, bool) { return c.waste(), true })
	case "most-pods":
		return keepBest(name, highest, func(c *candidate) (float64, bool) { return float64(c.podCount), true })
	case "least-nodes":
		return keepBest(name, lowest, func(c *candidate) (float64, bool) { return float64(c.nodeCount), true })
	case "price":
		return keepBest(name, lowest, s.priceScore)
	case "priority":
		return s.priorityFilter()
	case "random":
		return func(_ context.Context, offers []*candidate) ([]*candidate, error) {
			return []*candidate{s.expander.breakTie(offers)}, nil
		}
	}
	return nil
}

// choose returns nil if a step refused every offer.
func (e *expanderChain) choose(ctx context.Context, offers []*candidate) (*candidate, error) {
	for i, step := range e.filters {
		kept, err := step(ctx, offers)
		if err != nil {
			return nil, fmt.Errorf("expander %s: %w", e.names[i], err)
		}
		for _, offer := range offers {
			if !slices.Contains(kept, offer) {
				offer.eliminatedBy = e.names[i]
			}
		}
		if offers = kept; len(offers) <= 1 {
			break
		}
	}
	if len(offers) == 0 {
		return nil, nil
	}
	best := e.breakTie(offers)
	best.chosen = true
	return best, nil
}

func (e *expanderChain) breakTie(offers []*candidate) *candidate {
	if len(offers) == 1 {
		return offers[0]
	}
	for _, offer := range offers {
		offer.tied = true
	}
	return offers[e.random.IntN(len(offers))]
}

func lowest(a, b float64) bool  { return a < b }
func highest(a, b float64) bool { return a > b }

// keepBest drops the offers that have no score, and those that another beats.
func keepBest(name string, beats func(a, b float64) bool, score func(*candidate) (float64, bool)) filter {
	return func(_ context.Context, offers []*candidate) ([]*candidate, error) {
		var best []*candidate
		for _, offer := range offers {
			value, scored := score(offer)
			if !scored {
				continue
			}
			offer.scores[name] = value
			switch {
			case len(best) == 0 || beats(value, best[0].scores[name]):
				best = []*candidate{offer}
			case value == best[0].scores[name]:
				best = append(best, offer)
			}
		}
		return best, nil
	}
}

// waste is the unused share of the new nodes' cpu plus that of their memory.
func (c *candidate) waste() float64 {
	var capacity usage
	capacity.add(c.template.Node.Status.Capacity, c.nodeCount)
	unused := func(used, all float64) float64 {
		if all <= 0 {
			return 0
		}
		return (all - used) / all
	}
	return unused(c.requested.milliCPU, capacity.milliCPU) + unused(c.requested.memory, capacity.memory)
}

func customFilter(expander Expander) filter {
	return func(ctx context.Context, candidates []*candidate) ([]*candidate, error) {
		offers := make([]Offer, len(candidates))
		for i, c := range candidates {
			offers[i] = Offer{NodeGroup: c.source, Template: c.template, NodeCount: c.nodeCount}
			for j, podGroup := range c.podGroups {
				offers[i].Pods = append(offers[i].Pods, podGroup.Pods[:c.outcomes[j].packed]...)
			}
		}
		kept, err := expander(ctx, offers)
		return slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool {
			return !slices.ContainsFunc(kept, func(offer Offer) bool { return offer.NodeGroup != nil && offer.NodeGroup.Id() == c.id })
		}), err
	}
}
