package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

const (
	// Types run in batches of one size on every machine, so that all stop at the same type.
	typeBatch = 4
	// leastTypes run whatever their cost, so that the best has others beside it.
	leastTypes = 12
	// mostPodRuns bounds the types that patterns add, as their number times the cluster's pods.
	mostPodRuns = 200_000
)

// TypeSearch says which instance types were tried in which groups, and counts those that were not run.
type TypeSearch struct {
	NodeGroups []string `json:"nodeGroups"`
	// Unfit types cannot hold some pod that another can. Dearer ones cost more than the best even when full, or have no price.
	Unfit  int `json:"unfit"`
	Dearer int `json:"dearer"`
	// Untried ones are the least promising, for which the allowance of work did not last.
	Untried int `json:"untried"`
}

// TypeRan is told of each run, so that none has to be kept.
type TypeRan func(instanceType string, groups []string, s *Finished) error

// CompareTypes runs the input until it is at rest: first as it is, with an empty name, and then with each type in one group, or in all.
// A type that is named always runs. Of those that fit a pattern, only the promising ones do.
func (p *Prepared) CompareTypes(ctx context.Context, patterns []string, groupID string, ran TypeRan) (search TypeSearch, err error) {
	groups, err := p.groupsNamed(groupID)
	if err != nil {
		return search, err
	}
	named, matched, err := p.typesMatching(patterns, groups[0])
	if err != nil {
		return search, err
	}
	for _, group := range groups {
		search.NodeGroups = append(search.NodeGroups, group.ID)
	}
	base := *p
	base.Options.UntilStable = true
	base.Options, err = decision.Complete(ctx, base.Options)
	if err != nil {
		return search, err
	}
	current, err := base.Simulate(ctx)
	if err != nil {
		return search, err
	}
	if err := ran("", search.NodeGroups, current); err != nil {
		return search, err
	}
	wanted := demandOn(current, groups)
	left, err := wanted.prospects(p.Found, matched)
	if err != nil {
		return search, err
	}
	search.Unfit = len(matched) - len(left)

	best := never
	allowed := max(leastTypes, mostPodRuns/max(1, len(p.Input.Cluster.Pods)))
	for runs := 0; ; runs += typeBatch {
		if runs >= leastTypes {
			before := len(left)
			left = slices.DeleteFunc(left, func(t prospect) bool { return t.leastCost > best })
			search.Dearer += before - len(left)
		}
		batch := named[:min(typeBatch, len(named))]
		for named = named[len(batch):]; len(batch) < typeBatch && len(left) > 0 && runs < allowed; left = left[1:] {
			batch = append(slices.Clip(batch), left[0].name)
		}
		search.Untried = len(left)
		if len(batch) == 0 {
			return search, nil
		}
		simulations, err := base.simulateTypes(ctx, groups, batch)
		if err != nil {
			return search, err
		}
		for i, s := range simulations {
			best = min(best, wanted.costIn(s))
			if err == nil {
				err = ran(batch[i], search.NodeGroups, s)
			}
		}
		if err != nil {
			return search, err
		}
	}
}

// groupsNamed takes a group's or a pool's name, or nothing for all groups.
func (p *Prepared) groupsNamed(name string) ([]*nodegroups.Group, error) {
	if len(p.Found.Groups) == 0 {
		return nil, errors.New("the input has no node group whose type could change; add a NodeGroup with an instanceType")
	} else if name == "" {
		return p.Found.Groups, nil
	}
	groups, err := p.Found.Named(name)
	if err != nil {
		return nil, fmt.Errorf("--node-group: %w", err)
	}
	return groups, nil
}

// typesMatching keeps a pattern to the group's cloud, if that is known.
func (p *Prepared) typesMatching(patterns []string, group *nodegroups.Group) (named, matched []string, err error) {
	catalogue := p.Found.Catalogue()
	own := group.InstanceType()
	seen := map[string]bool{}
	repeated := func(name string) bool {
		was := seen[instances.Key(name)]
		seen[instances.Key(name)] = true
		return was
	}
	for _, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		if !strings.ContainsAny(pattern, "*?[") {
			if _, err := p.Found.WithType(group, cmp.Or(pattern, " ")); err != nil {
				return nil, nil, fmt.Errorf("--instance-types: %w", err)
			}
			named = append(named, cmp.Or(catalogue.Lookup(pattern).Name, pattern))
			continue
		}
		names := catalogue.Match(pattern)
		cloud := catalogue.Lookup(own).Cloud
		names = slices.DeleteFunc(names, func(name string) bool { return cloud != "" && catalogue.Lookup(name).Cloud != cloud })
		matched = append(matched, names...)
		if len(names) == 0 {
			return nil, nil, fmt.Errorf("--instance-types: no known type that %s could launch matches %q", group.ID, pattern)
		}
	}
	return slices.DeleteFunc(named, repeated), slices.DeleteFunc(matched, repeated), nil
}

func (p *Prepared) simulateTypes(ctx context.Context, groups []*nodegroups.Group, names []string) ([]*Finished, error) {
	simulations := make([]*Finished, len(names))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(p.Options.Workers)
	for i, name := range names {
		workers.Go(func() error {
			variant, err := p.withType(groups, name)
			if err == nil {
				simulations[i], err = variant.Simulate(ctx)
			}
			return err
		})
	}
	return simulations, workers.Wait()
}

// withType is the scenario after a change of some groups' type.
func (p *Prepared) withType(groups []*nodegroups.Group, name string) (*Prepared, error) {
	variant := *p
	variant.Found.Groups = slices.Clone(p.Found.Groups)
	variant.Input.NodeGroupInfos = maps.Clone(p.Input.NodeGroupInfos)
	for _, group := range groups {
		changed, err := p.Found.WithType(group, name)
		if err != nil {
			return nil, err
		}
		info := changed.Info
		info.Members = p.Input.NodeGroupInfos[group.ID].Members
		variant.Found.Groups[slices.Index(p.Found.Groups, group)] = changed
		variant.Input.NodeGroupInfos[group.ID] = info
	}
	variant.ReplaceOutdatedNodes(p)
	return &variant, nil
}
