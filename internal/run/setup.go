package run

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Setup is what the timeline needs beside the input.
func (p *Prepared) Setup() timeline.Setup {
	source := p.Source
	source.Pods = slices.Clone(p.Input.Cluster.Pods)
	source.Diagnostics = p.Diagnostics
	source.QueuedJobs = p.queues.Competing
	source.Queues = p.queues
	source.SchedulerName = p.SchedulerName
	source.Autoscaler = p.Deployment
	source.FirstNodes = p.firstNodes()
	source.Mixes = map[string]timeline.Mix{}
	source.Borrowed = map[string]decision.Borrowed{}
	for _, group := range p.Found.Groups {
		source.Borrowed[group.ID] = group.Borrowed
		if len(group.OtherTypes) > 0 || group.Price != nil && (group.Price.Above > 0 || group.Price.Open) {
			source.Mixes[group.ID] = timeline.Mix{Price: group.Price, OtherTypes: group.OtherTypes}
		}
		if group.Suspended() {
			source.Suspended = append(source.Suspended, group.ID)
		}
		if !group.MinimumKnown() {
			source.AssumedMinimums = append(source.AssumedMinimums, group.ID)
		}
	}
	return timeline.NewSetup(source)
}

func (p *Prepared) readGroupFiles(marks map[string]nodegroups.Marks) {
	p.Source.Files = map[string]timeline.GroupFile{}
	for id, own := range marks {
		p.Source.Files[id] = timeline.GroupFile{
			Zones: own.Zones, Labels: own.Labels, DroppedLabels: own.DroppedLabels, AddedTaints: own.AddedTaints, PossibleMembers: sets.List(own.PossibleMembers),
		}
	}
}

// readDisruptions takes them from the flags, and turns the names that --out-of-stock gives into ids.
func (p *Prepared) readDisruptions() error {
	p.Source.LoseNodes = p.Disruptions.LoseNodes
	p.Source.Outage = p.Disruptions.Outage
	p.Source.Drain = p.Disruptions.Drain
	p.Source.DrainAtOnce = p.Disruptions.DrainAtOnce
	if p.Source.DrainAtOnce > 0 && len(p.Source.Drain) == 0 {
		return errors.New("--drain-at-once needs --drain SELECTOR, which says which nodes")
	}
	for _, name := range p.Disruptions.OutOfStock {
		groups, err := p.Found.Named(name)
		if err != nil {
			return fmt.Errorf("--out-of-stock: %w", err)
		}
		for _, group := range groups {
			p.Source.OutOfStock = append(p.Source.OutOfStock, group.ID)
		}
	}
	return nil
}
