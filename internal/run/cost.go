package run

import (
	"maps"
	"math"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// hoursPerMonth is the clouds' own figure: a twelfth of a year.
const hoursPerMonth = 730

// ClusterCost is what all the nodes cost, at the start and at the end. Nodes on their way count.
type ClusterCost struct {
	Before Cost `json:"before"`
	After  Cost `json:"after"`
	// Sources name the price lists that were used, with their regions and dates.
	Sources []string `json:"sources"`
}

// Cost has a total only if every node has a price.
type Cost struct {
	Nodes         int      `json:"nodes"`
	UnpricedNodes int      `json:"unpricedNodes"`
	Hourly        *float64 `json:"hourly,omitempty"`
	Monthly       *float64 `json:"monthly,omitempty"`
	// HourlyAtLeast and MonthlyAtLeast are for the nodes that have a price.
	HourlyAtLeast  float64 `json:"hourlyAtLeast,omitzero"`
	MonthlyAtLeast float64 `json:"monthlyAtLeast,omitzero"`
}

// Cost prices each node by its group's own price, or else by its labels.
func (s *Finished) Cost() *ClusterCost {
	found := s.Prepared.Found
	last := s.History.Last
	sources := map[string]bool{}
	add := func(c *Cost, price *instances.Price, nodes int) {
		if nodes <= 0 {
			return
		}
		c.Nodes += nodes
		if price == nil {
			c.UnpricedNodes += nodes
			return
		}
		c.HourlyAtLeast += price.PerHour * float64(nodes)
		sources[price.Source] = true
	}
	cost := &ClusterCost{}
	groupOf := map[string]*nodegroups.Group{}
	stays := make(map[string]bool, last.Cluster.Nodes.Len())
	for _, node := range last.Cluster.Nodes.All() {
		stays[node.Name] = true
	}
	for i, group := range found.Groups {
		added := last.Groups[i].NewSize
		for _, member := range group.Members {
			groupOf[member.Name] = group
			if stays[member.Name] && !s.Prepared.Source.Replace[member.Name] {
				added--
			}
		}
		add(&cost.Before, group.Price, group.TargetSize()-len(group.Members))
		add(&cost.After, group.Price, added)
	}
	for _, node := range s.Prepared.Input.Cluster.Nodes {
		price := found.PriceOf(node, groupOf[node.Name])
		if old, replaced := s.Prepared.oldPrices[node.Name]; replaced {
			price = old
		}
		add(&cost.Before, price, 1)
		if stays[node.Name] {
			add(&cost.After, price, 1)
		}
	}
	delete(sources, "")
	cost.Before.settle()
	cost.After.settle()
	cost.Sources = slices.Sorted(maps.Keys(sources))
	return cost
}

// Priced reports whether any node has a price.
func (c Cost) Priced() bool { return c.UnpricedNodes < c.Nodes }

// settle rounds away binary fractions, and sets the totals.
func (c *Cost) settle() {
	c.MonthlyAtLeast = math.Round(c.HourlyAtLeast*hoursPerMonth*100) / 100
	c.HourlyAtLeast = math.Round(c.HourlyAtLeast*1e6) / 1e6
	if c.UnpricedNodes == 0 {
		c.Hourly = new(c.HourlyAtLeast)
		c.Monthly = new(c.MonthlyAtLeast)
	}
}
