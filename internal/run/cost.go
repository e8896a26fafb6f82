package run

import (
	"cmp"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// ClusterCost is what all the nodes cost, at the start and at the end. Nodes on their way count.
type ClusterCost struct {
	Before cost.Cost `json:"before"`
	After  cost.Cost `json:"after"`
	// Sources name the price lists that were used, with their regions and dates.
	Sources []string `json:"sources"`
}

// Cost is that of the first rest, or of the one loop.
func (s *Finished) Cost() *ClusterCost {
	var before cost.Bill
	for _, group := range s.Prepared.Found.Groups {
		if !s.Prepared.newGroups.Has(group.ID) {
			before.Add(group.ID, group.Price, group.TargetSize()-len(group.Members))
		}
	}
	for _, node := range s.Prices().Nodes {
		before.Add(node.Group, node.Price, 1)
	}
	after := s.Prices().At(s.History.Ending)
	return &ClusterCost{Before: before.Cost(), After: after.Cost(), Sources: kube.KeysOfBoth(before.Sources, after.Sources)}
}

// prices has each node at its group's own price, or else by its labels.
func (p *Prepared) prices() *cost.Prices {
	prices := &cost.Prices{}
	groupOf := map[string]*nodegroups.Group{}
	for _, group := range p.Found.Groups {
		prices.Groups = append(prices.Groups, cost.GroupPrice{ID: group.ID, Price: group.Price})
		for _, member := range group.Members {
			groupOf[member.Name] = group
		}
	}

	for _, node := range p.Input.Cluster.Nodes {
		group := groupOf[node.Name]
		own := cost.NodePrice{Name: node.Name, Price: p.Found.PriceOf(node, group)}
		if old, replaced := p.oldPrices[node.Name]; replaced {
			own.Price = old
		} else if group != nil {
			own.Group = group.ID
		}
		prices.Nodes = append(prices.Nodes, own)
	}
	return prices
}

// LastingCost is after minus before, once both have settled. It is nil if one has not, or if they differ in nodes without a price.
func LastingCost(before, after *Finished) *cost.Rate {
	if before.History.Lasting == nil || after.History.Lasting == nil {
		return nil
	}
	return after.FinalBill().Minus(before.FinalBill())
}

// LastingRange is the least and the most of that over several runs. It is nil for one run, and if any has no lasting cost.
func LastingRange(before, after *Finished) *[2]cost.Rate {
	pairs := cost.PairBySeed(before.History, after.History)
	if len(pairs) < 2 || !cost.AllLast(pairs) {
		return nil
	}
	var rates []cost.Rate
	for _, pair := range pairs {
		rate := after.Prices().At(pair.After.Lasting).Minus(before.Prices().At(pair.Before.Lasting))
		if rate == nil {
			return nil
		}
		rates = append(rates, *rate)
	}
	slices.SortFunc(rates, func(a, b cost.Rate) int { return cmp.Compare(a.Hourly, b.Hourly) })
	return &[2]cost.Rate{rates[0], rates[len(rates)-1]}
}

// FinalBill is that of the settled cluster or, if that is not known, of the one at rest.
func (s *Finished) FinalBill() cost.Bill { return s.Prices().At(s.History.Final()) }
