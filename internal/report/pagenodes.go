package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/stays"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// nodePicture has every node at the end of a loop or at the first rest, and those that went before it.
type nodePicture struct {
	When   string
	Groups []*pictureGroup
	// Marks count the nodes that have each.
	Marks []markCount
	// Facts has a name and a text for each tile.
	Facts [][2]string
}

type markCount struct {
	Mark  mark
	Nodes int
}

type pictureGroup struct {
	Name string
	// Use is what its pods request, in words.
	Use   string
	Nodes int
	Zones []*pictureZone

	load load
}

type pictureZone struct {
	Name  string
	Tiles []*tile
}

// tile is one node.
type tile struct {
	// Fill is the percentage that is requested of its fullest resource.
	Fill  int
	Marks []mark
	// Fact is its place in Facts.
	Fact int

	name, group, zone, cause string
	load                     load
}

type mark string

const (
	added   mark = "added"
	removed mark = "removed"
	blocked mark = "blocked"
)

// marks are in the order in which a zone shows its nodes.
var marks = []mark{blocked, removed, added}

func (d *Document) nodePicture(ctx context.Context) (*nodePicture, error) {
	survey, err := d.Simulation.SurveyNodes(ctx)
	if err != nil {
		return nil, err
	}
	tiles := slices.Concat(d.presentTiles(survey), d.goneTiles())
	if len(tiles) == 0 {
		return nil, nil
	}

	p := &nodePicture{When: "at the first rest"}
	if d.Simulation.History.End != timeline.AtRest {
		p.When = "after the last loop"
	}
	for _, t := range tiles {
		t.Fill = int(math.Round(100 * min(1, slices.Max(t.load.shares()))))
	}
	slices.SortStableFunc(tiles, func(a, b *tile) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.zone, b.zone), a.rank()-b.rank(), b.Fill-a.Fill)
	})
	for _, t := range tiles {
		t.Fact = len(p.Facts)
		p.Facts = append(p.Facts, [2]string{Plain(d.names.in(t.name)), figures(d.names.in(t.facts()))})
		p.place(t)
	}
	for _, group := range p.Groups {
		group.Use = group.load.shareWords()
	}
	for _, m := range marks {
		p.count(m, tiles)
	}
	return p, nil
}

// presentTiles has the cluster's nodes, and those that the last loop has placed pods on and that have yet to come.
func (d *Document) presentTiles(survey []*stays.Node) (tiles []*tile) {
	h := d.Simulation.History
	given := map[string]bool{}
	for _, node := range h.Input.Cluster.Nodes {
		given[node.Name] = true
	}
	byName := map[string]*tile{}
	for _, judged := range survey {
		node := h.Last.Cluster.Nodes.Named(judged.Node)
		if node == nil {
			continue
		}
		t := newTile(node, judged.NodeGroup, h.Last.Cluster.PodsOn(node.Name))
		t.judge(judged, !given[node.Name])
		byName[node.Name] = t
		tiles = append(tiles, t)
	}

	layout := h.Last.Layout
	planned := make([]*tile, len(layout.Nodes))
	for i, node := range layout.Nodes {
		planned[i] = byName[node.Name]
		if node.Name == "" {
			planned[i] = d.plannedTile(node.NodeGroup, node.Added)
			tiles = append(tiles, planned[i])
		}
	}
	for pod, node := range layout.Placed() {
		if planned[node] != nil {
			planned[node].load.requested.add(kube.Requests(pod), 1)
		}
	}
	return tiles
}

func (d *Document) plannedTile(group string, isAdded bool) *tile {
	template := d.explainer.NewNode(group)
	t := newTile(template.Node, group, template.Pods)
	t.name = "An upcoming node of " + group
	t.cause = "It was asked for earlier, and is on its way."
	if isAdded {
		t.name = "A new node of " + group
		t.cause = "The autoscaler adds it."
		t.Marks = []mark{added}
	}
	return t
}

// goneTiles are the input's nodes that were drained, lost or removed before the first rest.
func (d *Document) goneTiles() (tiles []*tile) {
	h := d.Simulation.History
	groupOf := map[string]string{}
	for _, group := range h.Groups {
		for _, member := range group.Members {
			groupOf[member.Name] = group.ID
		}
	}
	causes := map[string]string{}
	for _, node := range h.Removed {
		causes[node.Node] = "Scale-down removes it after " + seconds(node.Seconds) + "."
	}
	for _, node := range h.Input.Cluster.Nodes {
		if h.Ending.Gone[node.Name] {
			t := newTile(node, groupOf[node.Name], nil)
			t.load = load{}
			t.Marks = []mark{removed}
			t.cause = cmp.Or(causes[node.Name], "It is drained, replaced or lost.")
			tiles = append(tiles, t)
		}
	}
	return tiles
}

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

// judge adds what scale-down finds.
func (t *tile) judge(n *stays.Node, isAdded bool) {
	t.cause = fmt.Sprintf("Scale-down: %s. %s: %s.", fateOf(n), reasonOf(n), n.Detail)
	switch {
	case n.GoesAfterSeconds != nil:
		t.Marks = []mark{removed}
	case n.Blocked():
		t.Marks = []mark{blocked}
	}
	if isAdded {
		t.Marks = append(t.Marks, added)
		t.cause = "The autoscaler adds it. " + t.cause
	}
}

func (t *tile) rank() int {
	if len(t.Marks) == 0 {
		return len(marks)
	}
	return slices.Index(marks, t.Marks[0])
}

func (t *tile) facts() string {
	if use := t.load.shareWords(); use != "" {
		return "Pods request " + use + ". " + t.cause
	}
	return t.cause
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
			parts = append(parts, percent(l.shares()[i])+" of "+name)
		}
	}
	return words.Some(parts, len(parts))
}

// place takes the tiles in their order.
func (p *nodePicture) place(t *tile) {
	name := cmp.Or(t.group, "In no node group")
	if len(p.Groups) == 0 || p.Groups[len(p.Groups)-1].Name != name {
		p.Groups = append(p.Groups, &pictureGroup{Name: name})
	}
	group := p.Groups[len(p.Groups)-1]
	group.Nodes++
	for i := range t.load.capacity {
		group.load.capacity[i] += t.load.capacity[i]
		group.load.requested[i] += t.load.requested[i]
	}

	if len(group.Zones) == 0 || group.Zones[len(group.Zones)-1].Name != t.zone {
		group.Zones = append(group.Zones, &pictureZone{Name: t.zone})
	}
	zone := group.Zones[len(group.Zones)-1]
	zone.Tiles = append(zone.Tiles, t)
}

func (p *nodePicture) count(m mark, tiles []*tile) {
	nodes := 0
	for _, t := range tiles {
		if slices.Contains(t.Marks, m) {
			nodes++
		}
	}
	if nodes > 0 {
		p.Marks = append(p.Marks, markCount{m, nodes})
	}
}

// Class has the tile's marks.
func (t *tile) Class() string {
	classes := make([]string, len(t.Marks))
	for i, m := range t.Marks {
		classes[i] = string(m)
	}
	return strings.Join(classes, " ")
}
