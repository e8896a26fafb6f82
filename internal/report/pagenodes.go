package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/timeline"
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

func (d *Document) nodePicture(ctx context.Context) (*nodePicture, error) {
	survey, err := d.Finished.SurveyNodes(ctx)
	if err != nil {
		return nil, err
	}
	tiles := d.presentTiles(survey)
	d.markAdded(tiles)
	tiles = append(tiles, d.goneTiles()...)
	if len(tiles) == 0 {
		return nil, nil
	}

	p := &nodePicture{When: "at the first rest"}
	if d.Finished.History.End != timeline.AtRest {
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

// place takes the tiles in their order.
func (p *nodePicture) place(t *tile) {
	name := cmp.Or(t.group, "In no node group")
	if len(p.Groups) == 0 || p.Groups[len(p.Groups)-1].Name != name {
		p.Groups = append(p.Groups, &pictureGroup{Name: name})
	}
	group := p.Groups[len(p.Groups)-1]
	if !t.gone {
		group.Nodes++
	}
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
