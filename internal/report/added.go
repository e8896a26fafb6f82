package report

import (
	"fmt"
	"math"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Added is the size of the scale-up, and how much of it the pods ask for.
type Added struct {
	Nodes     int `json:"nodes"`
	Cores     Use `json:"cores"`
	MemoryGiB Use `json:"memoryGiB"`
	GPUs      Use `json:"gpus"`
}

// Use is one resource of the added nodes.
type Use struct {
	Capacity float64 `json:"capacity"`
	// Requested is by the pods that triggered the scale-up, and DaemonSets by those that come with each node.
	Requested  float64 `json:"requested"`
	DaemonSets float64 `json:"daemonSets"`
	// Utilization is Requested over Capacity.
	Utilization float64 `json:"utilization"`
}

// amounts are cores, GiB and GPUs.
type amounts [3]float64

func (a *amounts) add(list v1.ResourceList, times int) {
	a[0] += list.Cpu().AsApproximateFloat64() * float64(times)
	a[1] += list.Memory().AsApproximateFloat64() / (1 << 30) * float64(times)
	a[2] += float64(kube.GPUs(list)) * float64(times)
}

// load sums up some new nodes.
type load struct{ capacity, requested, daemonSets amounts }

func (d *Document) loadOf(group string, nodes int, l *load) {
	node := d.explainer.NewNode(group)
	l.capacity.add(node.Node.Status.Capacity, nodes)
	for _, pod := range node.Pods {
		l.daemonSets.add(kube.Requests(pod), nodes)
	}
}

func (l *load) use(resource int) Use {
	round := func(value float64) float64 { return math.Round(value*1e4) / 1e4 }
	u := Use{Capacity: round(l.capacity[resource]), Requested: round(l.requested[resource]), DaemonSets: round(l.daemonSets[resource])}
	if u.Capacity > 0 {
		u.Utilization = round(u.Requested / u.Capacity)
	}
	return u
}

// shares are zero for a resource that the nodes lack.
func (l *load) shares() []float64 {
	shares := make([]float64, len(l.capacity))
	for i := range shares {
		shares[i] = l.use(i).Utilization
	}
	return shares
}

func (l *load) shareWords() string {
	var parts []string
	for i, name := range []string{"cpu", "memory", "GPUs"} {
		if l.capacity[i] > 0 {
			parts = append(parts, percent(l.use(i).Utilization)+" of "+name)
		}
	}
	return strings.Join(parts, ", ")
}

func (d *Document) added() Added {
	var total load
	nodes := 0
	for _, up := range d.ScaleUps {
		nodes += up.NewSize - up.CurrentSize
		d.loadOf(up.NodeGroup, up.NewSize-up.CurrentSize, &total)
	}
	history := d.Finished.History
	for _, pod := range history.Pods.Triggered {
		if !d.podsTookTurns() || history.Last.Cluster.Pods.Get(kube.NameOf(pod)) != nil {
			total.requested.add(kube.Requests(pod), 1)
		}
	}
	return Added{Nodes: nodes, Cores: total.use(0), MemoryGiB: total.use(1), GPUs: total.use(2)}
}

// waste is the unused share of the cores and of the memory, averaged.
func (a Added) waste() float64 {
	if a.Nodes == 0 {
		return 0
	}
	return math.Round((1-(a.Cores.Utilization+a.MemoryGiB.Utilization)/2)*1e4) / 1e4
}

// sizeLines are empty if nothing is added.
func (d *Document) sizeLines() []string {
	if size := d.Added.String(); size != "" {
		return []string{"That is " + size + "."}
	}
	return nil
}

func (a Added) String() string {
	var parts []string
	for i, u := range []Use{a.Cores, a.MemoryGiB, a.GPUs} {
		amount := number(u.Capacity) + " " + units[i]
		if u.Capacity == 1 {
			amount = strings.TrimSuffix(amount, "s")
		}
		switch {
		case u.Capacity == 0:
		case u.Requested+a.Cores.Requested == 0: // Such as nodes for a minimum size, or booked for pods to come.
			parts = append(parts, amount)
		default:
			parts = append(parts, fmt.Sprintf("%s (%s requested)", amount, percent(u.Utilization)))
		}
	}
	return strings.Join(parts, ", ")
}

var units = [3]string{"cores", "GiB", "GPUs"}
