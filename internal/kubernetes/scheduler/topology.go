package scheduler

import v1 "k8s.io/api/core/v1"

// eachNode is a topology key under which every node with a hostname is its own domain, even if two share one. No label has this name.
const eachNode = "(node)"

// topology numbers the values of one node label.
type topology struct {
	key string
	// domainOf is indexed by node, and is absent where the label is missing.
	domainOf []int32
	size     int32
	// given is shared and read-only; added is this overlay's own.
	given, added map[string]int32
}

func newTopology(key string) *topology { return &topology{key: key, added: map[string]int32{}} }

func (t *topology) overlay() *topology {
	return &topology{key: t.key, domainOf: cloneWithSpare(t.domainOf), size: t.size, given: t.added, added: map[string]int32{}}
}

func (t *topology) catchUp(s *Snapshot) {
	for index := len(t.domainOf); index < len(s.nodes); index++ {
		t.domainOf = append(t.domainOf, t.number(&s.nodes[index]))
	}
}

func (t *topology) number(n *node) int32 {
	value, labelled := n.object.Labels[t.key]
	if t.key == eachNode {
		_, labelled = n.object.Labels[v1.LabelHostname]
	}
	if !labelled {
		return absent
	}
	if t.key != eachNode && (n.template == nil || t.key != v1.LabelHostname) { // A new node's hostname is its alone.
		if domain, known := t.given[value]; known {
			return domain
		}
		if domain, known := t.added[value]; known {
			return domain
		}
		t.added[value] = t.size
	}
	t.size++
	return t.size - 1
}
