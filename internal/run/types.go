package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/progress"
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

// These stand in the place of a type's name.
const (
	// AsItIs is the input with the nodes that it has.
	AsItIs = "(as it is)"
	// Repacked has them replaced by new ones of the same type.
	Repacked = "(repacked)"
)

// TypeRan is told of each run, so that none has to be kept.
type TypeRan func(instanceType string, groups []string, s *Finished) error

// CompareTypes runs the input until it is at rest: AsItIs, Repacked, and then with each type in some groups, or in all.
// A type that is named always runs. Of those that fit a pattern, only the promising ones do.
func (p *Prepared) CompareTypes(ctx context.Context, patterns []string, groupNames []string, ran TypeRan) (search TypeSearch, err error) {
	groups, err := p.groupsNamed(groupNames)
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
	base, err := p.atRest(ctx)
	if err != nil {
		return search, err
	}
	current, err := base.Simulate(ctx)
	if err != nil {
		return search, err
	}
	if err := ran(AsItIs, search.NodeGroups, current); err != nil {
		return search, err
	}
	if slices.ContainsFunc(groups, func(group *nodegroups.Group) bool { return len(group.Members) > 0 }) {
		named = slices.Insert(named, 0, Repacked)
	}
	wanted := demandOn(current, groups)
	left, err := wanted.prospects(p.Found, matched)
	if err != nil {
		return search, err
	}
	search.Unfit = len(matched) - len(left)

	progress.Of(ctx).Begin("comparing")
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
		progress.Of(ctx).Step("type %d of at most %d", runs+1, runs+len(batch)+len(named)+len(left))
		simulations, err := base.simulateTypes(progress.Muted(ctx), groups, batch)
		if err != nil {
			return search, err
		}
		for i, s := range simulations {
			if batch[i] != Repacked {
				best = min(best, wanted.costIn(s))
			}
			if err == nil {
				err = ran(batch[i], search.NodeGroups, s)
			}
		}
		if err != nil {
			return search, err
		}
	}
}

// groupsNamed takes the names of groups or pools, or none for all groups.
func (p *Prepared) groupsNamed(names []string) ([]*nodegroups.Group, error) {
	if len(p.Found.Groups) == 0 {
		return nil, errors.New("the input has no node group whose type could change; add a NodeGroup with an instanceType")
	}
	var named []*nodegroups.Group
	for _, name := range names {
		groups, err := p.Found.Named(name)
		if err != nil {
			groups = p.zonesOfPool(name)
		}
		if len(groups) == 0 {
			return nil, fmt.Errorf("--node-group: %w", err)
		}
		named = append(named, groups...)
	}
	isLeftOut := func(group *nodegroups.Group) bool { return len(names) > 0 && !slices.Contains(named, group) }
	return slices.DeleteFunc(slices.Clone(p.Found.Groups), isLeftOut), nil
}

// zonesOfPool finds the groups that are named after a pool and their zone, such as web-a or web-eu-west-1a.
func (p *Prepared) zonesOfPool(pool string) []*nodegroups.Group {
	return slices.DeleteFunc(slices.Clone(p.Found.Groups), func(group *nodegroups.Group) bool {
		zones := slices.Clone(group.Zones())
		for _, node := range group.Members {
			zones = append(zones, node.Labels[v1.LabelTopologyZone])
		}
		if template := group.Info.Template; template != nil {
			zones = append(zones, template.Node.Labels[v1.LabelTopologyZone])
		}
		suffix, inPool := strings.CutPrefix(group.ID, pool+"-")
		return !inPool || !slices.ContainsFunc(zones, func(zone string) bool { return strings.HasSuffix(zone, suffix) })
	})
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
	err := progress.Each(ctx, "type", len(names), p.Options.Workers, func(ctx context.Context, i int) error {
		variant, err := p.withType(groups, names[i])
		if err == nil {
			simulations[i], err = variant.Simulate(ctx)
		}
		return err
	})
	return simulations, err
}

// withType is the scenario after a change of some groups' type.
// All their nodes are replaced, even those of that type already, or else only the other types would gain by a fresh packing.
func (p *Prepared) withType(groups []*nodegroups.Group, name string) (*Prepared, error) {
	variant := *p
	variant.Found.Groups = slices.Clone(p.Found.Groups)
	variant.Input.NodeGroupInfos = maps.Clone(p.Input.NodeGroupInfos)
	for _, group := range groups {
		if name == Repacked {
			break
		}
		changed, err := p.Found.WithType(group, name)
		if err != nil {
			return nil, err
		}
		info := changed.Info
		info.Members = p.Input.NodeGroupInfos[group.ID].Members
		variant.Found.Groups[slices.Index(p.Found.Groups, group)] = changed
		variant.Input.NodeGroupInfos[group.ID] = info
	}
	variant.replaceNodes(p, func(_ *nodegroups.Group, _ *v1.Node, was *nodegroups.Group) bool { return slices.Contains(groups, was) })
	return &variant, nil
}
