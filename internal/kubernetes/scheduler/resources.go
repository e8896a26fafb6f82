package scheduler

import (
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// freeResources is NodeResourcesFit as arithmetic: what each node has free, in one column for each resource that some pod asks for.
type freeResources struct {
	columns  columns
	byColumn [][]int64
}

// columns only ever grows, so an index into it stays valid.
type columns []column

type column struct {
	resource v1.ResourceName
	shortage string
}

// amount is how much a pod needs of one column.
type amount struct {
	column int
	value  int64
}

// amounts lists what is not zero, the pod's slot included, in the order of the scheduler's messages.
func (c *columns) amounts(r *framework.Resource) []amount {
	list := make([]amount, 0, 4+len(r.ScalarResources))
	add := func(name v1.ResourceName, value int64) {
		if value == 0 {
			return
		}
		index := slices.IndexFunc(*c, func(known column) bool { return known.resource == name })
		if index < 0 {
			index = len(*c)
			*c = append(*c, column{name, shortage(name)})
		}
		list = append(list, amount{index, value})
	}
	add(v1.ResourcePods, 1)
	add(v1.ResourceCPU, r.MilliCPU)
	add(v1.ResourceMemory, r.Memory)
	add(v1.ResourceEphemeralStorage, r.EphemeralStorage)
	fixed := len(list)
	for name, value := range r.ScalarResources {
		add(name, value)
	}
	slices.SortFunc(list[fixed:], func(a, b amount) int { return compareShortages((*c)[a.column].shortage, (*c)[b.column].shortage) })
	return list
}

// widen adds the columns that are new. No pod placed so far can have used them.
func (r *freeResources) widen(all columns, nodes []node) {
	for _, added := range all[len(r.columns):] {
		column := len(r.byColumn)
		r.byColumn = slices.Grow(r.byColumn, 1)[:column+1] // A fork finds the memory of a released one there.
		free := slices.Grow(r.byColumn[column][:0], cap(nodes))
		for i := range nodes {
			free = append(free, nodes[i].freeOf(added.resource))
		}
		r.byColumn[column] = free
	}
	r.columns = all
}

func (r *freeResources) addNode(n *baseNode) {
	for i, c := range r.columns {
		r.byColumn[i] = append(r.byColumn[i], n.freeOf(c.resource))
	}
}

func (r *freeResources) setNode(index int, n *baseNode) {
	for i, c := range r.columns {
		r.byColumn[i][index] = n.freeOf(c.resource)
	}
}

func (r *freeResources) has(node int, needs []amount) bool {
	for _, need := range needs {
		if need.value > r.byColumn[need.column][node] {
			return false
		}
	}
	return true
}

// most is an imagined node, with the largest free amount of each resource among the first nodes.
func (r *freeResources) most(nodes int) *freeResources {
	most := &freeResources{columns: r.columns}
	for _, free := range r.byColumn {
		most.byColumn = append(most.byColumn, []int64{slices.Max(free[:nodes])})
	}
	return most
}

// full has a bit for each of the 64 nodes from this one on that lacks something.
func (r *freeResources) full(first int, needs []amount) (nodes uint64) {
	for _, need := range needs {
		free := r.byColumn[need.column]
		var short uint64
		for _, amount := range slices.Backward(free[first:min(first+64, len(free))]) {
			short <<= 1
			if amount < need.value {
				short++
			}
		}
		nodes |= short
		if nodes == math.MaxUint64 {
			break
		}
	}
	return nodes
}

func (r *freeResources) take(node int, holds []amount) {
	for _, held := range holds {
		r.byColumn[held.column][node] -= held.value
	}
}

func (r *freeResources) rejection(node int, needs []amount) *Rejection {
	if r.has(node, needs) {
		return nil
	}
	messages := make([]string, 0, len(needs))
	for _, need := range needs {
		if need.value > r.byColumn[need.column][node] {
			messages = append(messages, r.columns[need.column].shortage)
		}
	}
	return &Rejection{Plugin: names.NodeResourcesFit, Messages: messages}
}

func (r *freeResources) copyInto(memory [][]int64) freeResources {
	free := slices.Grow(memory[:0], len(r.byColumn))[:len(r.byColumn)]
	for i := range free {
		free[i] = copyInto(free[i], r.byColumn[i], spareNodes)
	}
	return freeResources{r.columns, free}
}

// measure works out what the node has left once its own pods are counted.
func (n *baseNode) measure() {
	var used framework.Resource
	n.terminating = 0
	for _, pod := range n.pods {
		addHeld(&used, pod)
		if pod.DeletionTimestamp != nil {
			n.terminating++
		}
	}
	n.free = framework.Resource{}
	addResources(&n.free, n.object.Status.Allocatable)
	n.free.AllowedPodNumber -= len(n.pods)
	n.take(&used, 1)
}

// charge takes 1 for a pod that came, and -1 for one that went.
func (n *baseNode) charge(pod *v1.Pod, held *framework.Resource, pods int) {
	n.free.AllowedPodNumber -= pods
	if pod.DeletionTimestamp != nil {
		n.terminating += pods
	}
	n.take(held, int64(pods))
}

// lastHeld keeps what one pod holds, since replicas share their container and come and go in a row.
type lastHeld struct {
	container *v1.Container
	held      framework.Resource
}

// by gives a sum that is read-only, and holds until the next call.
func (l *lastHeld) by(pod *v1.Pod) *framework.Resource {
	var container *v1.Container
	if kube.HasPlainRequests(pod) {
		container = &pod.Spec.Containers[0]
	}
	if container == nil || container != l.container {
		*l = lastHeld{container: container}
		addHeld(&l.held, pod)
	}
	return &l.held
}

func (n *baseNode) take(used *framework.Resource, times int64) {
	n.free.MilliCPU -= used.MilliCPU * times
	n.free.Memory -= used.Memory * times
	n.free.EphemeralStorage -= used.EphemeralStorage * times
	for name, value := range used.ScalarResources {
		n.free.AddScalar(name, -value*times)
	}
}

func (n *baseNode) freeOf(name v1.ResourceName) int64 {
	switch name {
	case v1.ResourcePods:
		return int64(n.free.AllowedPodNumber)
	case v1.ResourceCPU:
		return n.free.MilliCPU
	case v1.ResourceMemory:
		return n.free.Memory
	case v1.ResourceEphemeralStorage:
		return n.free.EphemeralStorage
	default:
		return n.free.ScalarResources[name]
	}
}

// HasSums reports whether Requested can answer for a node, and no pod there is being deleted.
func (s *Snapshot) HasSums(node int) bool {
	n := &s.nodes[node]
	return s.cache.fast && n.terminating == 0 && n.newest == 0
}

// Requested is what a node's pods hold of a resource, in millicores or in whole units.
func (s *Snapshot) Requested(node int, name v1.ResourceName) int64 {
	n := &s.nodes[node]
	allocatable := n.object.Status.Allocatable[name]
	if name == v1.ResourceCPU {
		return allocatable.MilliValue() - n.freeOf(name)
	}
	return allocatable.Value() - n.freeOf(name)
}

// addResources is Resource.Add without its regular expressions for each extended resource. A name that they would
// refuse does no harm here, since no pod is ever found to need it.
func addResources(total *framework.Resource, list v1.ResourceList) {
	cpu, hasCPU := list[v1.ResourceCPU]
	memory, hasMemory := list[v1.ResourceMemory]
	if hasCPU && hasMemory && len(list) == 2 { // Most lists are these two, and lookups are faster than ranging over a map.
		total.MilliCPU += cpu.MilliValue()
		total.Memory += memory.Value()
		return
	}
	for name, amount := range list {
		switch name {
		case v1.ResourceCPU:
			total.MilliCPU += amount.MilliValue()
		case v1.ResourceMemory:
			total.Memory += amount.Value()
		case v1.ResourceEphemeralStorage:
			total.EphemeralStorage += amount.Value()
		case v1.ResourcePods:
			total.AllowedPodNumber += int(amount.Value())
		default:
			total.AddScalar(name, amount.Value())
		}
	}
}

// addHeld adds what the scheduler charges a node for a pod on it.
func addHeld(total *framework.Resource, pod *v1.Pod) {
	if kube.HasPlainRequests(pod) {
		addResources(total, pod.Spec.Containers[0].Resources.Requests)
		return
	}
	held := (&framework.PodInfo{Pod: pod}).CalculateResource().Resource
	total.MilliCPU += held.GetMilliCPU()
	total.Memory += held.GetMemory()
	total.EphemeralStorage += held.GetEphemeralStorage()
	for name, value := range held.GetScalarResources() {
		total.AddScalar(name, value)
	}
}
