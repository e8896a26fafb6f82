// Package nodegroups works out a cluster's node groups from the sources that describe them.
// A pool is what users and node labels name; a group is what the autoscaler resizes. One pool may be several groups.
package nodegroups

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// sources is the order of precedence: each overrides those above it, but for the last, which takes only the nodes that are left.
func sources() []source {
	return []source{
		byID(listStatus),     // Sizes, targets and states.
		byID(listClusterAPI), // Sizes, targets and templates.
		byID(listSnapshots),  // Templates.
		cloudFiles{},         // Sizes, targets and instance types.
		byID(listNodesFlags), // Sizes.
		&declaredGroups{},
		labelledPools{},
	}
}

// source is one kind of input that describes node groups.
type source interface {
	// list adds groups under the autoscaler's ids, with finder.group, and sets the fields that it knows.
	list(*finder) error
	// regroup runs once nodes have been matched to those ids, and forms groups that are defined by their nodes.
	regroup(*finder)
}

// byID is a source that only lists.
type byID func(*finder) error

func (list byID) list(f *finder) error { return list(f) }
func (byID) regroup(*finder)           {}

// Group is a node group, merged from all its sources.
type Group struct {
	ID               string
	MinSize, MaxSize int
	Members          []*v1.Node
	// Info lacks its Members.
	Info decision.NodeGroupInfo
	// Declared is the NodeGroup object, if there is one.
	Declared *objects.Entry
	// InstanceTypes are those that it launches, if a source names them.
	InstanceTypes []string
	Spot          bool
	// Price is a new node's. It has no source if it is the NodeGroup's own.
	Price *instances.Price
	// OtherTypes are the nodes that the cloud may start in the place of its real node.
	OtherTypes []instances.Alternative
	// Borrowed is the part of its template that only a member tells.
	Borrowed decision.Borrowed

	// spec is Declared's, and pool what the cloud's files say. Either may be nil.
	spec *apis.NodeGroupSpec
	pool *cloudfiles.Pool
	// zones are its pool's, or else those of its subnets or its members.
	zones []string
	// planned is what a plan does to its nodes, or nil.
	planned *cloudfiles.RoomChange
	// example is the node or template from which its shapes were built.
	example *v1.Node
	// parsed is set only if ID is the autoscaler's.
	parsed parsedID
	// sized is false, and target nil, until a source gives them.
	sized  bool
	target *int
	// isOutsider means that the autoscaler does not know it, so it is not among a run's groups.
	isOutsider bool
	// requirements, unless nil, mean that it launches any type that meets them.
	requirements *cloudfiles.Requirements
	// sizedByFlag means that --nodes names it, by whichever of its names.
	sizedByFlag bool
}

// TargetSize defaults to the number of members.
func (g *Group) TargetSize() int { return ptr.Deref(g.target, len(g.Members)) }

// MinimumKnown is false if no source gives the group's sizes, so that its MinSize is only assumed to be 0.
func (g *Group) MinimumKnown() bool { return g.sized }

// Found is what the sources say.
type Found struct {
	// Groups are the declared ones, then the autoscaler's, then the other pools.
	Groups []*Group
	Prices instances.Prices
	cloudfiles.Discovery

	finder *finder
}

// finder holds the input, and what the sources have said so far.
type finder struct {
	Found
	store       *objects.Store
	cluster     *kube.Cluster
	settings    *flags.Settings
	diagnostics *diag.List
	// poolLabels are the user's, then the clouds'.
	poolLabels []string

	groups []*Group
	byKey  map[string]*Group
	// outsiders are no groups of the run, and only a change to their nodes counts.
	outsiders []*Group
	// complete means that the autoscaler has no groups but those listed.
	complete bool
	// foundNone means that the running autoscaler has no groups at all.
	foundNone bool
	// deploymentOf maps a Cluster API MachineSet's id to its MachineDeployment's.
	deploymentOf map[string]string
	// ungrouped are the nodes that no source has taken.
	ungrouped []*v1.Node

	// ownNodes may be the autoscaler's, and provisionedNodes are another provisioner's. provisionedPools names it, by pool.
	ownNodes, provisionedNodes []*v1.Node
	provisionedPools           map[string]string

	// pools are those of the clouds' files.
	pools             []cloudfiles.Pool
	discoveryTags     []string
	instanceTemplates []cloudfiles.InstanceTemplate
	catalogue         *instances.Catalogue
	launchTemplates   []cloudfiles.LaunchTemplate
	subnetZones       map[string]string
	// byInstance is keyed by the last part of a provider id.
	byInstance map[string]*Group
	// nodes indexes the cluster when it is first needed.
	nodes func() *nodeIndex
}

// catalogueOf has the built-in instance types and the input's.
func catalogueOf(store *objects.Store) *instances.Catalogue {
	catalogue := &instances.Catalogue{}
	for file := range objects.Each[*cloudfiles.File](store) {
		for _, t := range file.Types {
			catalogue.Add(t)
		}
	}
	return catalogue
}

// Find asks every source. It takes a debugging snapshot's upcoming nodes out of the cluster.
func Find(store *objects.Store, cluster *kube.Cluster, settings *flags.Settings, diagnostics *diag.List) (Found, error) {
	f := &finder{
		store: store, cluster: cluster, settings: settings, diagnostics: diagnostics, poolLabels: slices.Clone(settings.NodeGroupLabels),
		byKey: map[string]*Group{}, deploymentOf: map[string]string{}, catalogue: catalogueOf(store), subnetZones: map[string]string{}, byInstance: map[string]*Group{},
	}
	f.nodes = sync.OnceValue(f.indexNodes)
	f.finder = f
	f.Undiscovered = map[string]bool{}
	f.FoundByTag = map[string]bool{}
	f.Undecided = map[string]bool{}
	f.Prices.Lists = objects.All[*apis.PriceList](store)
	for _, list := range f.Prices.Lists {
		if own := list.Spec.Currency; own != "" && own != f.Prices.Currency() {
			entry := store.Find(apis.Group, "PriceList", "", list.Name)
			return Found{}, entry.Problemf("spec.currency", "is %s, and another PriceList has %s; costs are summed, so all need the same", own, f.Prices.Currency())
		}
	}
	for _, node := range cluster.Nodes {
		f.Prices.Region = instances.RegionOf(node)
		if f.Prices.Region != "" {
			break
		}
	}
	for _, c := range clouds {
		f.poolLabels = append(f.poolLabels, c.poolLabels...)
	}
	f.pools = f.poolsIn(objects.All[*cloudfiles.File](store))
	f.readProvisionedPools()
	all := sources()
	for _, s := range all {
		if err := s.list(f); err != nil {
			return Found{}, err
		}
	}
	f.matchNodes()
	f.dropProvisionedGroups()
	for _, s := range all {
		s.regroup(f)
	}
	if err := f.amend(); err != nil {
		return Found{}, err
	}
	f.dropUpcomingNodes()
	f.readTemplateOptions()
	for _, group := range f.groups {
		group.addDeclaredOptions()
		if err := f.buildShapes(group); err != nil {
			return Found{}, err
		}
	}
	f.copyTemplatesAcrossZones()
	f.joinZonesOfPools()
	f.doubtManagedExpander()
	f.assumeMaxSizes()
	f.warnOfGroups()
	f.doubtDiscovery()
	f.warnOfNodes()
	f.doubtAutoscalerSettings()
	f.nameProvisioners()
	f.findUnrelatedRemovals()
	f.findOutsiders()
	f.Groups = f.groups
	return f.Found, nil
}

// lookup is nil if no source has listed the id.
func (f *finder) lookup(id string) *Group { return f.byKey[parseID(id).key] }

// group finds the group with one of the autoscaler's ids, or adds it.
func (f *finder) group(id string) *Group {
	parsed := parseID(id)
	if f.byKey[parsed.key] == nil {
		f.byKey[parsed.key] = &Group{ID: id, parsed: parsed}
		f.groups = append(f.groups, f.byKey[parsed.key])
	}
	return f.byKey[parsed.key]
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
