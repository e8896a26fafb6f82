package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// A chart has a bar for each node up to this many, and beyond that each bar is the mean of several.
const mostBars = 60

// fill is how full one group's new nodes are.
type fill struct {
	decision.ScaleUp
	Nodes  int
	Charts []chart
}

// chart is one resource, node by node, the fullest first. Its paths are 100 high and Bars wide.
type chart struct {
	Name             string
	Use              Use
	Bars             int
	Track, Pods, All string
}

func (d *Document) fills(placed *placements) []fill {
	if d.podsTookTurns() {
		return nil
	}
	sums := make([]amounts, len(placed.nodes))
	requested := map[string][]amounts{}
	for pod, node := range d.Simulation.History.Layout.Placed() {
		sums[node].add(kube.Requests(pod), 1)
	}
	for i, node := range placed.nodes {
		if node.Added {
			requested[node.NodeGroup] = append(requested[node.NodeGroup], sums[i])
		}
	}
	var fills []fill
	for _, up := range first(d.ScaleUps, mostMatrixColumns) {
		f := fill{ScaleUp: up, Nodes: up.NewSize - up.CurrentSize}
		nodes := requested[up.NodeGroup]
		var one load
		d.loadOf(up.NodeGroup, 1, &one)
		for resource, name := range []string{"cpu", "memory", "GPUs"} {
			if one.capacity[resource] > 0 && len(nodes) > 0 {
				f.Charts = append(f.Charts, newChart(name, resource, one, nodes))
			}
		}
		fills = append(fills, f)
	}
	return fills
}

func newChart(name string, resource int, one load, nodes []amounts) chart {
	shares := make([]float64, len(nodes))
	for i, node := range nodes {
		shares[i] = node[resource] / one.capacity[resource]
	}
	slices.SortFunc(shares, func(a, b float64) int { return cmp.Compare(b, a) })
	overhead := one.daemonSets[resource] / one.capacity[resource]
	c := chart{Name: name, Use: Use{Utilization: mean(shares), DaemonSets: overhead}, Bars: min(len(nodes), mostBars)}
	var track, pods, all strings.Builder
	for i := range c.Bars {
		share := mean(shares[i*len(shares)/c.Bars : (i+1)*len(shares)/c.Bars])
		bar := func(path *strings.Builder, share float64) { fmt.Fprintf(path, "M%d.5 100v-%.0f", i, 100*min(1, share)) }
		bar(&track, 1)
		bar(&pods, share)
		if overhead > 0 {
			bar(&all, share+overhead)
		}
	}
	c.Track = track.String()
	c.Pods = pods.String()
	c.All = all.String()
	return c
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
