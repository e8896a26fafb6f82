// Package cost says what the nodes of a cluster cost, at any end of a run.
package cost

import (
	"maps"
	"math"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// hoursPerMonth is the clouds' own figure: a twelfth of a year.
const hoursPerMonth = 730

// Cost has a total only if every node has a price.
type Cost struct {
	Nodes         int      `json:"nodes"`
	UnpricedNodes int      `json:"unpricedNodes"`
	Hourly        *float64 `json:"hourly,omitempty"`
	Monthly       *float64 `json:"monthly,omitempty"`
	// HourlyAtLeast and MonthlyAtLeast are for the nodes that have a price.
	HourlyAtLeast  float64 `json:"hourlyAtLeast,omitzero"`
	MonthlyAtLeast float64 `json:"monthlyAtLeast,omitzero"`
	// Range is set where the cloud chooses among types, or between spot and on demand, for nodes that are yet to come.
	Range *Range `json:"range,omitempty"`
}

// Range is the least and the most that the same nodes may cost.
type Range struct {
	Least Rate `json:"least"`
	Most  Rate `json:"most"`
}

// Priced reports whether any node has a price.
func (c Cost) Priced() bool { return c.UnpricedNodes < c.Nodes }

// Rate is an amount, or a difference between two.
type Rate struct {
	Hourly  float64 `json:"hourly"`
	Monthly float64 `json:"monthly"`
}

// RateOf rounds away binary fractions, and the sign of a zero.
func RateOf(hourly float64) Rate {
	return Rate{Hourly: math.Round(hourly*1e6)/1e6 + 0, Monthly: math.Round(hourly*hoursPerMonth*100)/100 + 0}
}

// Bill sums up nodes.
type Bill struct {
	nodes  int
	hourly float64
	// below and above are how much less and more it may be.
	below, above float64
	// Unpriced counts, by node group, the nodes that have no price.
	Unpriced map[string]int
	// Sources are the price lists that were used.
	Sources map[string]bool
}

// Add takes nil for nodes that have no price.
func (b *Bill) Add(group string, price *instances.Price, nodes int) {
	if nodes <= 0 {
		return
	}
	if b.nodes == 0 {
		b.Unpriced = map[string]int{}
		b.Sources = map[string]bool{}
	}
	b.nodes += nodes
	if price == nil {
		b.Unpriced[group] += nodes
		return
	}
	b.hourly += price.PerHour * float64(nodes)
	b.below += price.Below * float64(nodes)
	b.above += price.Above * float64(nodes)
	if price.Source != "" {
		b.Sources[price.Source] = true
	}
}

// Cost is the bill's total.
func (b Bill) Cost() Cost {
	rate := RateOf(b.hourly)
	c := Cost{Nodes: b.nodes, HourlyAtLeast: rate.Hourly, MonthlyAtLeast: rate.Monthly}
	for _, nodes := range b.Unpriced {
		c.UnpricedNodes += nodes
	}
	if c.UnpricedNodes == 0 {
		c.Hourly = &rate.Hourly
		c.Monthly = &rate.Monthly
	}
	if c.UnpricedNodes == 0 && b.below+b.above > 0 {
		c.Range = &Range{Least: RateOf(b.hourly - b.below), Most: RateOf(b.hourly + b.above)}
	}
	return c
}

// Minus is nil if the two bills differ in their nodes without a price.
func (b Bill) Minus(before Bill) *Rate {
	if !maps.Equal(b.Unpriced, before.Unpriced) {
		return nil
	}
	return new(RateOf(b.hourly - before.hourly))
}

// Prices has those of an input's nodes, and of each group's new ones. A price is nil if it is unknown.
type Prices struct {
	Nodes  []NodePrice
	Groups []GroupPrice
}

// NodePrice is a node of the input. Its Group is the one in whose size it counts, if any.
type NodePrice struct {
	Name, Group string
	Price       *instances.Price
}

// GroupPrice is a new node of a group.
type GroupPrice struct {
	ID    string
	Price *instances.Price
}

// ByGroup is for an input that has only its groups' prices.
func ByGroup(h *timeline.History) *Prices {
	prices := &Prices{}
	members := map[string]GroupPrice{}
	for _, group := range h.Groups {
		own := GroupPrice{ID: group.ID}
		if perHour := group.Info.PricePerHour; perHour != nil {
			own.Price = &instances.Price{PerHour: *perHour}
		}
		prices.Groups = append(prices.Groups, own)
		for _, member := range group.Members {
			members[member.Name] = own
		}
	}
	for _, node := range h.Input.Cluster.Nodes {
		group := members[node.Name]
		prices.Nodes = append(prices.Nodes, NodePrice{Name: node.Name, Group: group.ID, Price: group.Price})
	}
	return prices
}

// At prices the nodes at one end of a run. Nodes on their way count.
func (p *Prices) At(end *timeline.Ending) Bill {
	var bill Bill
	kept := map[string]int{}
	for _, node := range p.Nodes {
		if !end.Gone[node.Name] {
			bill.Add(node.Group, node.Price, 1)
			kept[node.Group]++
		}
	}
	for _, group := range p.Groups {
		bill.Add(group.ID, group.Price, end.Sizes[group.ID]-kept[group.ID])
	}
	return bill
}

// OfGroup is the price of a group's new node.
func (p *Prices) OfGroup(id string) *instances.Price {
	for _, group := range p.Groups {
		if group.ID == id {
			return group.Price
		}
	}
	return nil
}
