package nodegroups

import (
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// otherTypes are the real nodes of all the types that the cloud may start, but for the one that arrives here.
func (f *finder) otherTypes(group *Group, pool cloudfiles.Pool, arriving instances.Machine, tagged *apis.NodeTemplate) (others []instances.Alternative) {
	add := func(title string, machine instances.Machine, live *v1.Node) {
		node := newTemplate(group.ID, realNode(machine, pool, tagged, live)).Node
		others = append(others, instances.Alternative{Title: title, Node: node})
	}
	types := pool.InstanceTypes
	if pool.Requirements != nil && arriving.Name != "" {
		if allowed := f.fewAllowedTypes(pool.Requirements); allowed != nil {
			types = allowed
		} else {
			add("the least that meets its requirements", leastMachine(pool), nil)
		}
	}

	var unknown []string
	for _, name := range types {
		if strings.EqualFold(name, arriving.Name) {
			continue
		}
		live := f.liveNode(group, name)
		if live == nil && f.catalogue.Lookup(name).Name == "" {
			unknown = append(unknown, name)
			continue
		}
		machine, _ := f.machine(name, pool, live) // It is known, or has a live node.
		add(name, machine, live)
	}
	if len(unknown) > 0 {
		f.diagnostics.Add(diag.GrowthNotSimulated.New(diag.NodeGroup(group.ID), "node group %s may get nodes of %s, whose size is not known; "+
			"add the output of aws ec2 describe-instance-types", group.ID, some(unknown)))
	}
	return others
}

// priceOfNewNode is that of the node which arrives here, with the range of all that the cloud may start. It prices the other types too.
func (f *finder) priceOfNewNode(group *Group, node *v1.Node, pool cloudfiles.Pool) *instances.Price {
	own := group.Price
	priceOf := func(node *v1.Node) *instances.Price {
		if own != nil {
			return own
		}
		price := f.Prices.Of(node, pool.Spot)
		if price != nil && pool.PartlyOnDemand {
			price.Include(f.Prices.Of(node, false))
		}
		return price
	}

	price := priceOf(node)
	for i := range group.OtherTypes {
		other := &group.OtherTypes[i]
		other.Price = priceOf(other.Node)
		if price != nil && own == nil {
			price.Include(other.Price)
		}
	}
	if price != nil && own == nil && pool.Requirements != nil { // The cloud may start types that nothing lists.
		price.Include(nil)
	}
	return price
}
