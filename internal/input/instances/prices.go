package instances

import (
	"cmp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Price is what one node costs.
type Price struct {
	PerHour float64
	// Below and Above are how much less and more it may be, where the cloud chooses among types or markets.
	Below, Above float64
	// Open means that one of those has no price.
	Open bool
	// Source says whose price it is, with the region and the date.
	Source string
}

// Include widens the range by another price that the node may have, which may be unknown.
func (p *Price) Include(other *Price) {
	if other == nil {
		p.Open = true
		return
	}
	p.Below = max(p.Below, p.PerHour-other.PerHour+other.Below)
	p.Above = max(p.Above, other.PerHour+other.Above-p.PerHour)
	p.Open = p.Open || other.Open
}

// Prices are the user's lists, of which the last wins, and then the AWS table.
type Prices struct {
	Lists []*apis.PriceList
	// Region is that of a node without the label.
	Region string
}

// USD is the currency of the AWS table.
const USD = "USD"

// Currency is that of every price.
func (p Prices) Currency() string {
	for _, list := range p.Lists {
		if list.Spec.Currency != "" {
			return list.Spec.Currency
		}
	}
	return USD
}

// spotLabels are how the clouds and their tools mark a spot node.
var spotLabels = map[string]string{
	"eks.amazonaws.com/capacityType": "spot", "karpenter.sh/capacity-type": "spot", "node.kubernetes.io/lifecycle": "spot", "node-lifecycle": "spot",
	"lifecycle": "ec2spot", "node-role.kubernetes.io/spot-worker": "true", "cloud.google.com/gke-spot": "true",
	"cloud.google.com/gke-preemptible": "true", "kubernetes.azure.com/scalesetpriority": "spot",
}

// RegionOf is empty if no label of the node tells it.
func RegionOf(node *v1.Node) string {
	zone := cmp.Or(node.Labels[v1.LabelTopologyZone], node.Labels[v1.LabelFailureDomainBetaZone])
	return cmp.Or(node.Labels[v1.LabelTopologyRegion], node.Labels[v1.LabelFailureDomainBetaRegion], RegionOfZone(CloudOf(kube.InstanceType(node)), zone))
}

// RegionOfZone cuts the zone's own part off its name.
func RegionOfZone(cloud Cloud, zone string) string {
	if cloud == AWS {
		return zone[:max(0, len(zone)-1)]
	}
	return zone[:max(0, strings.LastIndexByte(zone, '-'))]
}

// Of goes by the node's labels, and is nil if no price applies. spot says so of a node whose labels may not.
// Where nothing tells the region, a price of any region applies.
func (p Prices) Of(node *v1.Node, spot bool) *Price {
	name := kube.InstanceType(node)
	region := cmp.Or(RegionOf(node), p.Region)
	if name == "" {
		return nil
	}
	for key, value := range spotLabels {
		spot = spot || strings.EqualFold(node.Labels[key], value)
	}
	in := func(source string, list apis.PriceListSpec) *Price {
		prices := list.OnDemand
		if spot {
			prices = list.Spot
		}
		price, found := prices[Key(name)]
		if !found || list.Region != "" && region != "" && !strings.EqualFold(list.Region, region) {
			return nil
		}
		return &Price{PerHour: price, Source: strings.Join(slices.DeleteFunc([]string{source, list.Region, list.Date}, func(s string) bool { return s == "" }), ", ")}
	}
	for _, list := range slices.Backward(p.Lists) {
		if price := in("PriceList "+list.Name, list.Spec); price != nil {
			return price
		}
	}
	if p.Currency() != USD {
		return nil
	}
	_, table := awsTable()
	if inLocalZone := strings.HasPrefix(node.Labels[v1.LabelTopologyZone], table.Region+"-"); inLocalZone || node.Labels[v1.LabelOSStable] == "windows" {
		return nil
	}
	return in("AWS on demand in USD", table)
}
