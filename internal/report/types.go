package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// The table shows this many types.
const mostTypes = 25

// TypeComparison ranks instance types, each run until the cluster has settled.
type TypeComparison struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	run.TypeSearch
	// Current is the input as it is, and InstanceTypes has the best first.
	Current       TypeRun   `json:"current"`
	InstanceTypes []TypeRun `json:"instanceTypes"`
	// Repacked has the groups' nodes replaced, and no type changed. It is nil if they have none.
	Repacked     *TypeRun `json:"repacked,omitempty"`
	PriceSources []string `json:"priceSources"`
	Warnings     []string `json:"warnings"`
	Incomplete   []string `json:"incomplete"`
	// ScaleDownUnknown says which facts the input lacks. Those runs end at the first rest.
	ScaleDownUnknown []string `json:"scaleDownUnknown,omitempty"`

	prepared *run.Prepared
	names    shortNames
}

// TypeRun is how the cluster ends with one type.
type TypeRun struct {
	InstanceType string `json:"instanceType,omitempty"`
	Arm          bool   `json:"arm,omitzero"`
	// Nodes and Waste are those of the groups that change, and ClusterCost is that of all.
	Nodes       int       `json:"nodes"`
	Waste       float64   `json:"waste"`
	ClusterCost cost.Cost `json:"clusterCost"`
	PodsLeft    int       `json:"podsLeft"`
	// Problems, such as a blocked drain, rank a type below those without.
	Problems []string `json:"problems"`

	// unpriced means that some new node has no price, so that the cost is no measure.
	unpriced bool

	scaleDownUnknown, priceSources []string
}

// NewTypeComparison ranks by the pods left, and then by cost or, without prices, by waste.
func NewTypeComparison(prepared *run.Prepared, search run.TypeSearch, runs []TypeRun, warnings []string) *TypeComparison {
	c := &TypeComparison{
		APIVersion: result.APIVersion, Kind: "InstanceTypeComparison", TypeSearch: search, Warnings: warnings, Incomplete: prepared.Diagnostics.Incomplete(),
		prepared: prepared, names: prepared.Found.ShortNames(),
	}
	for _, own := range runs {
		c.ScaleDownUnknown = union(c.ScaleDownUnknown, own.scaleDownUnknown)
		c.PriceSources = union(c.PriceSources, own.priceSources)
		switch own.InstanceType {
		case run.AsItIs:
			own.InstanceType = ""
			c.Current = own
		case run.Repacked:
			own.InstanceType = ""
			c.Repacked = &own
		default:
			c.InstanceTypes = append(c.InstanceTypes, own)
		}
	}

	slices.SortFunc(c.InstanceTypes, func(a, b TypeRun) int {
		return cmp.Or(a.PodsLeft-b.PodsLeft, len(a.Problems)-len(b.Problems), slices.Compare(a.price(), b.price()),
			cmp.Compare(a.Waste, b.Waste), a.Nodes-b.Nodes, cmp.Compare(a.InstanceType, b.InstanceType))
	})
	return c
}

// price sorts an unknown cost last.
func (r TypeRun) price() []float64 {
	if r.unpriced {
		return []float64{1}
	}
	return []float64{0, r.ClusterCost.HourlyAtLeast}
}

// NewTypeRun keeps nothing of the run but its row.
func NewTypeRun(name string, groups []string, s *run.Finished) TypeRun {
	h := s.History.LastRest()
	r := TypeRun{
		InstanceType: name, Arm: s.Prepared.Found.Catalogue().Lookup(name).Arm, ClusterCost: s.FinalBill().Cost(), PodsLeft: h.StuckPods(),
		Problems: problemLines(h.Problems, h.NotCreated), unpriced: len(s.History.Unpriced) > 0,
		scaleDownUnknown: s.History.ScaleDownUnknown, priceSources: s.Cost().Sources,
	}
	if why := s.History.StillChanging; why != "" {
		r.Problems = append(r.Problems, "not at rest: "+why)
	} else if settled := s.History.Settled; settled != nil && settled.StillChanging != "" {
		r.Problems = append(r.Problems, "not settled: "+settled.StillChanging)
	}

	var total load
	own := map[string]*v1.Node{}
	for _, id := range groups {
		group := h.Last.Group(id)
		r.Nodes += group.NewSize
		r.unpriced = r.unpriced || group.Info.PricePerHour == nil
		for _, node := range group.Members {
			own[node.Name] = node
			total.capacity.add(node.Status.Capacity, 1)
		}
	}
	for _, pod := range h.Last.Cluster.Pods.All() {
		if own[pod.Spec.NodeName] != nil && !kube.StaysOnItsNode(pod) && !kube.Finished(pod) {
			total.requested.add(kube.Requests(pod), 1)
		}
	}
	r.Waste = Added{Nodes: len(own), Cores: total.use(0), MemoryGiB: total.use(1)}.waste()
	return r
}

func (r TypeRun) row(name string) []string {
	hourly, monthly := costCells(r.ClusterCost)
	if r.Arm {
		name += " (arm64)"
	}
	return []string{name, strconv.Itoa(r.Nodes), hourly, monthly, percent(r.Waste), strconv.Itoa(r.PodsLeft), words.Some(r.Problems, 1)}
}

// isWorse sets a run against the cluster as it is.
func (c *TypeComparison) isWorse(r TypeRun) bool {
	return r.PodsLeft > c.Current.PodsLeft || len(r.Problems) > len(c.Current.Problems)
}

func (c *TypeComparison) headline() remark {
	if len(c.InstanceTypes) == 0 || c.isWorse(c.InstanceTypes[0]) {
		return remark{yellow, "No instance type runs all that runs now"}
	}
	return remark{plain, fmt.Sprintf("%s ranks first of %s", c.InstanceTypes[0].InstanceType, words.Count(len(c.InstanceTypes), "instance type"))}
}

// Table writes the ranking for a terminal.
func (c *TypeComparison) Table(w io.Writer, colour bool) error {
	return writeComparison(w, &terminal{colour: colour, names: c.names}, c.rows(), c.remarks(), c.Incomplete)
}

func (c *TypeComparison) rows() [][]string {
	rows := [][]string{{"Instance type", "Nodes", "Cost/hour", "Cost/month", "Waste", "Pods left", ""}}
	for _, r := range first(c.InstanceTypes, mostTypes) {
		rows = append(rows, r.row(r.InstanceType))
	}
	if c.Repacked != nil {
		rows = append(rows, c.Repacked.row(run.Repacked))
	}
	return append(rows, c.Current.row(run.AsItIs))
}

// shownRuns are those of the rows.
func (c *TypeComparison) shownRuns() []TypeRun {
	runs := slices.Clone(first(c.InstanceTypes, mostTypes))
	if c.Repacked != nil {
		runs = append(runs, *c.Repacked)
	}
	return append(runs, c.Current)
}

// repackingWords tell that part of a type's gain which needs no other type.
func (c *TypeComparison) repackingWords() string {
	const start = "Every type starts on new nodes. With no change of type, that repacking alone "
	r := c.Repacked
	saved := c.Current.ClusterCost.MonthlyAtLeast - r.ClusterCost.MonthlyAtLeast
	switch {
	case r.PodsLeft > c.Current.PodsLeft || len(r.Problems) > len(c.Current.Problems):
		return start + "does not go through."
	case saved > 0 && !r.unpriced:
		return start + "saves " + money(saved) + " a month."
	case r.Nodes < c.Current.Nodes:
		return start + "saves " + words.Count(c.Current.Nodes-r.Nodes, "node") + "."
	}
	return start + "saves nothing."
}

func (c *TypeComparison) remarks() (remarks []remark) {
	say := func(format string, args ...any) { remarks = append(remarks, remark{dim, fmt.Sprintf(format, args...)}) }
	until := "had settled"
	if len(c.ScaleDownUnknown) > 0 {
		until = "first came to rest"
	}
	say("Each ran in %s until the cluster %s. The cost is the whole cluster's.", words.Some(c.NodeGroups, 3), until)
	remarks = append(remarks, unknownScaleDownLines(c.ScaleDownUnknown, yellow)...)
	say("Waste is the unrequested share of the cores and memory of those nodes.")
	if c.Repacked != nil {
		say("%s", c.repackingWords())
	}
	if len(c.NodeGroups) > 1 && len(c.NodeGroups) == len(c.prepared.Found.Groups) {
		say("All %d node groups changed together; --node-group names some.", len(c.NodeGroups))
	}
	for _, line := range sourceLines(c.PriceSources) {
		say("%s", line)
	}
	count := func(types int, what string) {
		if types > 0 {
			say(what, words.Count(types, "type"))
		}
	}
	count(len(c.InstanceTypes)-mostTypes, "Not shown: %s, which -o json lists.")
	count(c.Unfit, "Not run: %s that cannot hold every pod.")
	count(c.Dearer, "Not run: %s with no price, or dearer for these pods than the best even with every node full.")
	count(c.Untried, "Not run: the %s that promise least, since the input is large. A type that is named always runs.")
	return remarks
}
