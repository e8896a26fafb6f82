package report

import (
	"context"

	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// homeIndex knows the node that each placed pod went to.
type homeIndex struct {
	all   []evidence.Home
	byPod map[string]*evidence.Home
}

func (d *Document) homes(ctx context.Context) (*homeIndex, error) {
	all, err := d.witness.Homes(ctx)
	index := &homeIndex{all: all, byPod: map[string]*evidence.Home{}}
	for i, home := range all {
		for _, pod := range home.Pods {
			index.byPod[kube.Key(pod)] = &all[i]
		}
	}
	return index, err
}

// places is where some pods went.
type places struct {
	words string
	// byGroup counts the pods on added nodes.
	byGroup map[string]int
}

func (index *homeIndex) of(pods []string) places {
	type kind struct {
		node, group string
		added       bool
	}
	var kinds []kind
	nodes, seen, byGroup := map[kind]int{}, map[*evidence.Home]bool{}, map[string]int{}
	for _, name := range pods {
		home := index.byPod[name]
		if home == nil {
			continue
		}
		if home.Added {
			byGroup[home.NodeGroup]++
		}
		if k := (kind{home.Node, home.NodeGroup, home.Added}); !seen[home] {
			if seen[home], nodes[k] = true, nodes[k]+1; nodes[k] == 1 {
				kinds = append(kinds, k)
			}
		}
	}
	names := make([]string, len(kinds))
	for i, k := range kinds {
		switch {
		case k.added:
			names[i] = words.Count(nodes[k], "new node") + " of " + k.group
		case k.node == "":
			names[i] = words.Count(nodes[k], "upcoming node") + " of " + k.group
		default:
			names[i] = "node " + k.node
		}
	}
	return places{words.Some(names, mostNodeGroups), byGroup}
}
