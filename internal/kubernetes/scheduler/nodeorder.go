package scheduler

import "math/rand/v2"

// The Cluster Autoscaler keeps an estimate's new nodes in a Go map, lists them afresh
// after each pod, and takes the first that fits after its cursor.
const (
	// smallMap is how many slots a Go map starts with. It fills them in order, and lists them round from a random one.
	smallMap = 8
	// blindDraws spare a pod that fits many nodes from listing them all.
	blindDraws = 8
)

// chance decides one packing.
type chance struct {
	seed uint64
	// rotates lets a small map start at any slot. Otherwise it starts at the first, as it most often does.
	rotates bool
}

// nodeOrder chooses among an estimate's new nodes as that map would: roughly in turn while it is small, and then at random.
type nodeOrder struct {
	*session
	// firstNew is the first new node. Those from listed on were added since the last pod was placed, and come last.
	firstNew, listed int
	// fitting holds the nodes that took the current group's pods when they were last tried.
	fitting []int
	// random starts alike in every estimate, so that equal templates get equal answers.
	random  *rand.Rand
	rotates bool
}

func newNodeOrder(s *session, by chance) nodeOrder {
	return nodeOrder{session: s, firstNew: len(s.nodes), listed: len(s.nodes), random: rand.New(rand.NewPCG(by.seed, 0)), rotates: by.rotates}
}

// relist follows the placing of a pod.
func (o *nodeOrder) relist() {
	if o.listed != len(o.nodes) {
		o.listed = len(o.nodes)
		o.fitting = o.fitting[:0]
	}
}

// placeOnNew returns the new node that took the pod, or -1.
func (o *nodeOrder) placeOnNew() int {
	if o.listed-o.firstNew <= smallMap {
		return o.placeInSmallMap()
	}
	node := o.draw()
	if node < 0 {
		return o.placeRoundRobin(o.listed)
	}
	o.place(node)
	return node
}

// placeInSmallMap takes the cursor for a position in the list, which may now hold another node than it did.
func (o *nodeOrder) placeInSmallMap() int {
	slot := 0
	if o.rotates {
		slot = o.random.IntN(smallMap)
	}
	entries := o.listed - o.firstNew
	if slot == 0 || slot >= entries { // From an empty slot, the list goes round to the first.
		return o.placeRoundRobin(o.firstNew)
	}

	count := len(o.nodes) - o.firstNew
	start := max(0, o.cursor+1-o.firstNew)
	for step := range count {
		position := (start + step) % count
		node := o.firstNew + position
		if position < entries {
			node = o.firstNew + (slot+position)%entries
		}
		if o.firstFit(node, node+1) == node {
			o.place(node)
			o.cursor = o.firstNew + position
			return node
		}
	}
	return -1
}

// draw returns any listed node that fits, or -1. It goes by verdicts alone, so both engines draw the same one.
func (o *nodeOrder) draw() int {
	for len(o.fitting) > 0 {
		i := o.random.IntN(len(o.fitting))
		last := len(o.fitting) - 1
		if node := o.fitting[i]; o.fits(node) {
			return node
		}
		o.fitting[i] = o.fitting[last]
		o.fitting = o.fitting[:last]
	}
	for range blindDraws {
		if node := o.firstNew + o.random.IntN(o.listed-o.firstNew); o.firstFit(node, node+1) == node {
			return node
		}
	}
	for node := o.firstFit(o.firstNew, o.listed); node >= 0; node = o.firstFit(node+1, o.listed) {
		o.fitting = append(o.fitting, node)
	}
	if len(o.fitting) == 0 {
		return -1
	}
	return o.draw()
}
