package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
)

// eachNode is a topology key under which every node with a hostname is its own domain, even if two share one. No label has this name.
const eachNode = "(node)"

// domainNumbers numbers the values of one label on the cluster's nodes. A number holds for as long as its Cache lives.
type domainNumbers struct {
	id      int
	key     string
	byValue map[string]int32
	// firstNodes names the first node of each domain, and shared means that some domain has had another.
	firstNodes []string
	shared     bool
}

// unnumbered stands in baseNode.domains for a key that the node has not been asked about.
const unnumbered = -2

// of is absent for a node without the label. Snapshots that run at once must hold givenCounts.mu.
func (d *domainNumbers) of(n *baseNode) int32 {
	for len(n.domains) <= d.id {
		n.domains = append(n.domains, unnumbered)
	}
	if n.domains[d.id] == unnumbered {
		n.domains[d.id] = d.number(n.object)
	}
	return n.domains[d.id]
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
		d.firstNodes = append(d.firstNodes, node.Name)
	}
	d.shared = d.shared || d.firstNodes[domain] != node.Name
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
}

func newTopology(numbers *domainNumbers, nodes []*baseNode) *topology {
	t := &topology{domainNumbers: numbers, domainOf: make([]int32, len(nodes))}
	for i, n := range nodes {
		t.domainOf[i] = numbers.of(n)
	}
	return t
}

// overlay is a copy that can take more nodes.
func (t *topology) overlay() *topology {
	return &topology{domainNumbers: t.domainNumbers, domainOf: slices.Clip(t.domainOf)}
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
func (t *topology) setNode(index int, n *baseNode) {
	t.domainOf = withIndex(t.domainOf, index)
	if index >= t.listed {
		t.domainOf[index] = t.of(n)
		return
	}
	t.list(index, false)
	t.domainOf[index] = t.of(n)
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
	for ; t.listed < len(t.domainOf); t.listed++ {
		t.labelled = t.labelled.grown(t.listed + 1)
		t.list(t.listed, true)
	}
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
