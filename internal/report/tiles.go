package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/analysis/stays"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// tile is one node of the picture.
type tile struct {
	// Fill is the percentage that is requested of its fullest resource.
	Fill  int
	Marks []mark
	// Fact is its place in the picture's Facts.
	Fact int

	name, group, zone string
	// causes are sentences.
	causes []string
	load   load
	// isNew means that the input lacks it, and gone that it went before the first rest.
	isNew, gone bool
}

type mark string

const (
	unready mark = "unready"
	blocked mark = "blocked"
	removed mark = "removed"
	added   mark = "added"
)

// marks are in the order in which a zone shows its nodes.
var marks = []mark{unready, blocked, removed, added}

func newTile(node *v1.Node, group string, pods []*v1.Pod) *tile {
	t := &tile{name: node.Name, group: group, zone: node.Labels[v1.LabelTopologyZone]}
	t.load.capacity.add(node.Status.Allocatable, 1)
	for _, pod := range pods {
		if !kube.Finished(pod) {
			t.load.requested.add(kube.Requests(pod), 1)
		}
	}
	return t
}

// presentTiles has the cluster's nodes, and then those that the last loop counts on and that have yet to come.
func (d *Document) presentTiles(survey []*stays.Node) (tiles []*tile) {
	h := d.Finished.History
	given := map[string]bool{}
	for _, node := range h.Input.Cluster.Nodes {
		given[node.Name] = true
	}
	judged := map[string]*stays.Node{}
	for _, n := range survey {
		judged[n.Node] = n
	}

	layout := h.Last.Layout()
	tiles = make([]*tile, len(layout.Nodes))
	for i, place := range layout.Nodes {
		if place.Name == "" {
			tiles[i] = d.plannedTile(place.NodeGroup)
			continue
		}
		node := h.Last.Cluster.Nodes.Named(place.Name)
		tiles[i] = newTile(node, "", h.Last.Cluster.PodsOn(node.Name))
		tiles[i].isNew = !given[node.Name]
		tiles[i].noteReadiness(node)
		if n := judged[node.Name]; n != nil {
			tiles[i].noteScaleDown(n)
		}
	}
	for pod, node := range layout.Placed() {
		tiles[node].load.requested.add(kube.Requests(pod), 1)
	}
	return tiles
}

func (d *Document) plannedTile(group string) *tile {
	template := d.explainer.NewNode(group)
	t := newTile(template.Node, group, template.Pods)
	t.name = "A new node of " + group
	t.isNew = true
	return t
}

// markAdded takes the newest nodes of each group. The other new ones were on their way already.
func (d *Document) markAdded(tiles []*tile) {
	left := d.growth()
	for _, t := range slices.Backward(tiles) {
		switch {
		case !t.isNew:
		case left[t.group] > 0:
			left[t.group]--
			t.Marks = append(t.Marks, added)
			t.causes = slices.Insert(t.causes, 0, "The autoscaler adds it.")
		default:
			t.causes = slices.Insert(t.causes, 0, "It was on its way already.")
		}
	}
}

func (t *tile) noteReadiness(node *v1.Node) {
	if ready, _ := kube.Ready(node); !ready {
		t.Marks = append(t.Marks, unready)
		t.causes = append(t.causes, "It is not ready.")
	}
}

func (t *tile) noteScaleDown(n *stays.Node) {
	t.group = n.NodeGroup
	finding := fmt.Sprintf("%s: %s.", reasonOf(n), n.Detail)
	if n.GoesAfterSeconds != nil {
		t.Marks = append(t.Marks, removed)
		t.causes = append(t.causes, "Scale-down removes it after "+seconds(*n.GoesAfterSeconds)+". At first it is "+finding)
		return
	}
	if n.Blocked() {
		t.Marks = append(t.Marks, blocked)
	}
	t.causes = append(t.causes, "Scale-down: "+fateOf(n)+". "+finding)
}

// goneTiles are the input's nodes that went before the first rest.
func (d *Document) goneTiles() (tiles []*tile) {
	h := d.Finished.History
	groupOf := map[string]string{}
	for _, group := range h.Groups {
		for _, member := range group.Members {
			groupOf[member.Name] = group.ID
		}
	}
	removals := map[string]string{}
	for _, node := range h.Removed {
		removals[node.Node] = "Scale-down removes it after " + seconds(node.Seconds) + "."
	}

	for _, node := range h.Input.Cluster.Nodes {
		if h.Ending.Gone[node.Name] {
			cause := cmp.Or(removals[node.Name], d.disruptionOf(node))
			tiles = append(tiles, &tile{
				name: node.Name, group: groupOf[node.Name], zone: node.Labels[v1.LabelTopologyZone], gone: true, Marks: []mark{removed}, causes: []string{cause},
			})
		}
	}
	return tiles
}

func (d *Document) disruptionOf(node *v1.Node) string {
	source := d.Finished.History.Source()
	switch {
	case slices.ContainsFunc(source.LoseNodes, func(s labels.Selector) bool { return s.Matches(labels.Set(node.Labels)) }):
		return "It is lost."
	case source.Removed.Has(node.Name):
		return "It is removed with its pool."
	case source.Replace.Has(node.Name):
		return "It is replaced by another type."
	}
	return "It is drained."
}

func (t *tile) rank() int {
	if len(t.Marks) == 0 {
		return len(marks)
	}
	return slices.Index(marks, t.Marks[0])
}

func (t *tile) facts() string {
	causes := strings.Join(t.causes, " ")
	if use := t.load.shareWords(); use != "" {
		return "Pods request " + use + ". " + causes
	}
	return causes
}

// Class has the tile's marks.
func (t *tile) Class() string {
	classes := make([]string, len(t.Marks))
	for i, m := range t.Marks {
		classes[i] = string(m)
	}
	return strings.Join(classes, " ")
}
