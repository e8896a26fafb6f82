package nodegroups

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

const (
	// An id of up to shortID characters is its own name, whatever its form.
	shortID = 18
	// An id of no known form is most likely someone's choice, and gives way to its pool's name only above longID.
	longID = 40
)

// clusterAPIID is KIND/NAMESPACE/NAME.
var clusterAPIID = regexp.MustCompile(`^Machine(?:Deployment|Set|Pool)/([^/]+/([^/]+))$`)

// ShortNames has, by id, a name for each group whose id is long. No other group answers to that name.
func (f Found) ShortNames() map[string]string {
	if f.finder == nil {
		return nil
	}
	return f.finder.names().short
}

// Named lists the group with an id or a short name, or else the groups of a pool. There is at least one.
func (f Found) Named(name string) ([]*Group, error) {
	names := f.finder.names()
	if named := f.finder.namer()(name); len(named) > 0 {
		groups := filter(named, func(group *Group) bool { return slices.Contains(f.Groups, group) })
		if len(groups) == 0 {
			return nil, fmt.Errorf("the change removes the node group %q", name)
		}
		return groups, nil
	}
	if groups := names.answering[name]; len(groups) > 0 {
		return nil, names.ambiguous(name, groups)
	}
	return nil, fmt.Errorf("there is no node group named %q among the input's %d: %s", name, len(f.Groups), names.list(f.Groups))
}

// OneNamed is Named where a pool of several groups will not do.
func (f Found) OneNamed(name string) (*Group, error) {
	groups, err := f.Named(name)
	if err != nil {
		return nil, err
	}
	names := f.finder.names()
	for _, group := range groups {
		if len(groups) == 1 || names.short[group.ID] == name {
			return group, nil
		}
	}
	return nil, names.ambiguous(name, groups)
}

// names are what people call the groups.
type names struct {
	short map[string]string
	// answering has the groups that a name could stand for.
	answering map[string][]*Group
}

func (f *finder) names() names {
	n := names{short: map[string]string{}, answering: map[string][]*Group{}}
	pools := f.poolNames()
	choices := map[*Group][]string{}
	for _, group := range f.groups {
		choices[group] = namesOf(group.ID, pools[group])
		for _, name := range choices[group] {
			n.answering[name] = append(n.answering[name], group)
		}
	}
	for _, group := range f.groups {
		at := slices.IndexFunc(choices[group], func(name string) bool { return len(n.answering[name]) == 1 })
		if len(group.ID) > shortID && at >= 0 && choices[group][at] != group.ID {
			n.short[group.ID] = choices[group][at]
		}
	}
	return n
}

// namesOf lists what a group could be called, the plainest first and its id last. pool is what its nodes say, if anything.
func namesOf(id, pool string) []string {
	var all []string
	parsed := parseID(id)
	parts := clusterAPIID.FindStringSubmatch(id)
	switch {
	case parts != nil:
		all = []string{parts[2], parts[1]}
	case parsed.zone != "":
		pool = cmp.Or(pool, parsed.nodePrefix)
		all = []string{pool, pool + "/" + parsed.zone, path.Base(id), parsed.key}
	case parsed.pool != "":
		all = []string{parsed.pool, uuidTail.ReplaceAllString(id, "")}
	case pool != "" && len(id) > longID:
		all = []string{pool}
	}
	var distinct []string
	for _, name := range append(all, id) {
		if !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}

// uuidTail is all of a UUID but its first eight digits.
var uuidTail = regexp.MustCompile(`(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// poolNames asks one node of each pool. A GKE group without nodes has its pool's name from the other zones, or else from its id.
func (f *finder) poolNames() map[*Group]string {
	pools := map[*Group]string{}
	gkePools := map[string]string{}
	m := f.newMatcher()
	asked := map[string]bool{"": true}
	prefix := "gke-"
	for _, node := range f.cluster.Nodes {
		pool := cmp.Or(node.Labels[gkePoolLabel], first(f.poolsInLabels(node)))
		if asked[pool] {
			continue
		}
		asked[pool] = true
		if group := m.groupOf(node); group != nil {
			pools[group] = pool
			gkePools[group.parsed.gkePool()] = pool
			if cluster, whole := strings.CutSuffix(group.parsed.gkePool(), "-"+pool); whole {
				prefix = cluster + "-"
			}
		}
	}
	for _, group := range f.groups {
		if own := group.parsed.gkePool(); own != "" {
			pools[group] = cmp.Or(gkePools[own], strings.TrimPrefix(strings.TrimPrefix(own, prefix), "gke-"))
		}
	}
	return pools
}

// meant is the group that alone answers to a name, or a GKE pool's groups. It is empty for any other name.
func (n names) meant(name string) []*Group {
	groups := n.answering[name]
	if len(groups) > 1 && slices.ContainsFunc(groups, func(group *Group) bool {
		return group.parsed.gkePool() == "" || group.parsed.gkePool() != groups[0].parsed.gkePool()
	}) {
		return nil
	}
	return groups
}

func (n names) ambiguous(name string, groups []*Group) error {
	return fmt.Errorf("%q stands for %d node groups: say which of %s", name, len(groups), n.list(groups))
}

func (n names) list(groups []*Group) string {
	var list []string
	for _, group := range groups {
		list = append(list, cmp.Or(n.short[group.ID], group.ID))
	}
	return words.Some(list, 10)
}
