package scheduler

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
)

// eachNode is a topology key under which every node with a hostname is its own domain, even if two share one. No label has this name.
const eachNode = "(node)"

// domainNumbers numbers the values of one label on the cluster's nodes. A number holds for as long as its Cache lives.
type domainNumbers struct {
	key     string
	byValue map[string]int32
	// byNode spares each new snapshot the labels of every node. Snapshots that run at once share both maps under givenCounts.mu.
	byNode map[*v1.Node]int32
}

// of is absent for a node without the label. It writes only for a node that no topology has seen.
func (d *domainNumbers) of(node *v1.Node) int32 {
	domain, known := d.byNode[node]
	if !known {
		domain = d.number(node)
		d.byNode[node] = domain
	}
	return domain
}

func (d *domainNumbers) number(node *v1.Node) int32 {
	value, labelled := d.valueOn(node)
	if !labelled {
		return absent
	}
	domain, known := d.byValue[value]
	if !known {
		domain = int32(len(d.byValue))
		d.byValue[value] = domain
	}
	return domain
}

func (d *domainNumbers) valueOn(node *v1.Node) (value string, labelled bool) {
	if d.key == eachNode {
		_, labelled = node.Labels[v1.LabelHostname]
		return node.Name, labelled
	}
	value, labelled = node.Labels[d.key]
	return value, labelled
}

// isPerNode reports whether a new node is alone in its domain.
func (d *domainNumbers) isPerNode() bool { return d.key == eachNode || d.key == v1.LabelHostname }

// topology has the domain of each node of one snapshot.
type topology struct {
	*domainNumbers
	// domainOf is absent where the label is missing.
	domainOf []int32
	// added numbers the values that only copies of templates have, and newDomains counts all domains of that sort.
	added      map[string]int32
	newDomains int32

	// members has the nodes of each domain, and labelled those of any. They cover the first listed nodes.
	members  []sparseNodes
	labelled nodeSet
	listed   int
	// under is the topology that this one lies over, while its lists can still be copied. Many snapshots may ask for them at once.
	under    *topology
	listOnce sync.Once
}

func newTopology(numbers *domainNumbers, nodes []*baseNode) *topology {
	t := &topology{domainNumbers: numbers, domainOf: make([]int32, len(nodes))}
	for i, n := range nodes {
		t.domainOf[i] = numbers.of(n.object)
	}
	return t
}

// overlay is a copy that can take more nodes.
func (t *topology) overlay() *topology {
	return &topology{domainNumbers: t.domainNumbers, domainOf: slices.Clip(t.domainOf), under: t}
}

// catchUp takes in the copies of templates.
func (t *topology) catchUp(s *Snapshot) {
	for index := len(t.domainOf); index < len(s.nodes); index++ {
		t.domainOf = append(t.domainOf, t.numberCopy(s.nodes[index].object))
	}
}

func (t *topology) numberCopy(template *v1.Node) int32 {
	value, labelled := t.valueOn(template)
	if !labelled {
		return absent
	}
	next := int32(len(t.byValue)) + t.newDomains
	if !t.isPerNode() {
		if domain, known := t.byValue[value]; known {
			return domain
		}
		if domain, known := t.added[value]; known {
			return domain
		}
		if t.added == nil {
			t.added = map[string]int32{}
		}
		t.added[value] = next
	}
	t.newDomains++
	return next
}

// setNode takes one of the cluster's own, which has come or changed.
func (t *topology) setNode(index int, node *v1.Node) {
	t.under = nil
	t.domainOf = withIndex(t.domainOf, index)
	if index >= t.listed {
		t.domainOf[index] = t.of(node)
		return
	}
	t.list(index, false)
	t.domainOf[index] = t.of(node)
	t.list(index, true)
}

func (t *topology) nodesIn(domain int32) sparseNodes {
	t.listAll()
	return t.members[domain]
}

func (t *topology) labelledNodes() nodeSet {
	t.listAll()
	return t.labelled
}

func (t *topology) listAll() {
	if t.under != nil && !t.isPerNode() {
		t.copyLists()
	}
	for ; t.listed < len(t.domainOf); t.listed++ {
		t.labelled = t.labelled.grown(t.listed + 1)
		t.list(t.listed, true)
	}
}

func (t *topology) copyLists() {
	under := t.under
	t.under = nil
	under.listOnce.Do(under.listAll)
	for _, members := range under.members {
		t.members = append(t.members, slices.Clone(members))
	}
	t.labelled = slices.Clone(under.labelled)
	t.listed = under.listed
}

func (t *topology) list(index int, member bool) {
	domain := t.domainOf[index]
	if domain == absent {
		return
	}
	t.members = withIndex(t.members, int(domain))
	t.members[domain] = t.members[domain].with(index, member)
	t.labelled.set(index, member)
}

// domainsAmong counts those of some nodes. Nodes without the label make one more, unless each node is a domain.
func (t *topology) domainsAmong(nodes nodeSet) int {
	if t.key == eachNode {
		return nodes.count()
	}
	domains := 0
	for word, labelled := range t.labelledNodes() {
		if nodes[word]&^labelled != 0 {
			domains = 1
		}
	}
	for _, members := range t.members {
		if members.meets(nodes) {
			domains++
		}
	}
	return domains
}
