// Package objects decodes manifests into typed Kubernetes objects, checks each
// by itself, and keeps them in input order. It makes no pods and no node groups.
package objects

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

// The most pods and nodes that an input may declare or imply.
const (
	MaxPods  = 2_000_000
	MaxNodes = 200_000
)

// Store holds the objects of all sources read so far. The zero value is empty.
type Store struct {
	// TolerateExtendedResources means that the API server has the admission plugin ExtendedResourceToleration.
	TolerateExtendedResources bool
	// ManagedService is EKS, GKE or AKS, if the input shows one. Each has its own admission.
	ManagedService cloudfiles.Platform
	// Namespace is given to the objects that name none, in the place of default.
	Namespace string
	Entries   []*Entry
	// PassedOver counts, by kind, the objects that play no part.
	PassedOver map[string]int
	// NamesOnly has the objects that are passed over and not kept, such as Secrets. Quotas may count them.
	NamesOnly []*Entry
	// Newest is the latest creation or condition time seen.
	Newest      time.Time
	Diagnostics diag.List
	// Previous are the objects of diff --before, on both of its sides.
	Previous []*Entry
	// Next are the objects of diff --after, on its earlier side alone.
	Next []*Entry
	// Deleted are the objects that the store had, and that the change deletes.
	Deleted []*Entry

	// paths maps a file to the path that the user gave for it.
	paths map[string]string
	// index has the places in Entries, by name.
	index       map[scope]map[string]int
	pods, nodes int
	largeTotals map[nodeResource]float64
	// workloadKinds are in input order, replaced ones included.
	workloadKinds []*apis.WorkloadKind
	// clusterInfo is the path of a kubectl cluster-info dump, if one was read.
	clusterInfo string
	// budgetsListed means that a source has the list of the PodDisruptionBudgets, which may be empty.
	budgetsListed bool
	// bundle is the path of a support bundle, if one was read.
	bundle string
	// uncollected are the namespaces that it lists, and whose pods it lacks.
	uncollected sets.Set[string]
}

type scope struct{ group, kind, namespace string }

func (e *Entry) scope() scope { return scope{e.Group, e.Kind, e.Object.GetNamespace()} }

// Clone returns a store that can take more objects without this one noticing.
func (s *Store) Clone() *Store {
	clone := *s
	clone.Entries = slices.Clone(s.Entries)
	clone.index = maps.Clone(s.index)
	for within, names := range s.index {
		clone.index[within] = maps.Clone(names)
	}
	clone.paths = maps.Clone(s.paths)
	clone.PassedOver = maps.Clone(s.PassedOver)
	clone.NamesOnly = slices.Clip(s.NamesOnly)
	clone.Diagnostics = slices.Clone(s.Diagnostics)
	clone.workloadKinds = slices.Clone(s.workloadKinds)
	clone.largeTotals = maps.Clone(s.largeTotals)
	return &clone
}

// With returns a store that has other entries in the place of some, or none for nil. Neither store may take more objects.
func (s *Store) With(outcomes map[*Entry]*Entry) *Store {
	changed := *s
	if len(outcomes) == 0 {
		return &changed
	}
	changed.Entries = slices.Clone(s.Entries)
	for entry, outcome := range outcomes {
		changed.Entries[s.index[entry.scope()][entry.Object.GetName()]] = outcome
	}
	if !slices.Contains(changed.Entries, nil) {
		return &changed
	}
	entries := changed.Entries
	changed.Entries = make([]*Entry, 0, len(entries))
	changed.index = nil
	for _, entry := range entries {
		if entry != nil {
			changed.Put(entry)
		}
	}
	return &changed
}

// Since lists the entries, also those with only a name, that were read after the store was cloned from another.
func (s *Store) Since(base *Store) []*Entry {
	var entries []*Entry
	for i, entry := range s.Entries {
		if i >= len(base.Entries) || entry != base.Entries[i] {
			entries = append(entries, entry)
		}
	}
	return append(entries, s.NamesOnly[len(base.NamesOnly):]...)
}

// PathOf is the file or the folder that the user gave, in which an entry was found.
func (s *Store) PathOf(entry *Entry) string { return cmp.Or(s.paths[entry.At.File], entry.At.File) }

// Put adds an entry, or puts it in the place of the one with its name, which it returns.
func (s *Store) Put(entry *Entry) (replaced *Entry) {
	if s.index == nil {
		s.index = map[scope]map[string]int{}
	}
	within := entry.scope()
	name := entry.Object.GetName()
	names := s.index[within]
	if names == nil {
		names = map[string]int{}
		s.index[within] = names
	}
	if at, found := names[name]; found {
		replaced = s.Entries[at]
		s.Entries[at] = entry
		return replaced
	}
	names[name] = len(s.Entries)
	s.Entries = append(s.Entries, entry)
	return nil
}

// reserve makes room for the results' entries, since lists and maps that grow in steps leave more garbage than they hold.
func (s *Store) reserve(results []*decoded) {
	counts := map[scope]int{}
	total := 0
	for _, result := range results {
		for entry := range result.entries() {
			counts[entry.scope()]++
			total++
		}
	}
	s.Entries = slices.Grow(s.Entries, total)
	if s.index == nil {
		s.index = map[scope]map[string]int{}
	}
	for within, count := range counts {
		if s.index[within] == nil {
			s.index[within] = make(map[string]int, count)
		}
	}
}

// Find is nil if there is no such object.
func (s *Store) Find(group, kind, namespace, name string) *Entry {
	if at, found := s.index[scope{group, kind, namespace}][name]; found {
		return s.Entries[at]
	}
	return nil
}

// PodCount is how many pods have been read.
func (s *Store) PodCount() int { return s.pods }

// Each yields the objects of one type, in input order.
func Each[T metav1.Object](s *Store) iter.Seq2[T, *Entry] {
	return func(yield func(T, *Entry) bool) {
		for _, entry := range s.Entries {
			if object, ok := entry.Object.(T); ok && !yield(object, entry) {
				return
			}
		}
	}
}

// All lists the objects of one type, in input order.
func All[T metav1.Object](s *Store) []T {
	var list []T
	for object := range Each[T](s) {
		list = append(list, object)
	}
	return list
}

// add lays a freshly decoded object over the store. Package apiserver merges it with the one beneath.
func (s *Store) add(entry *Entry) error {
	migrate(entry)
	s.typeReplicationController(entry)

	object := entry.Object
	if object.GetName() == "" {
		entry.Unnamed = object.GetGenerateName() == ""
		object.SetName(fmt.Sprintf("%s%d", cmp.Or(object.GetGenerateName(), "unnamed-"), len(s.Entries)))
	}
	switch object := object.(type) {
	case *apis.WorkloadKind:
		s.workloadKinds = append(s.workloadKinds, object)
		if isReplicationController(object.Spec.Group, object.Spec.Kind) {
			s.untypeReplicationControllers()
		}
	case *apis.Autoscaler:
		if err := s.addRecorded(entry); err != nil {
			return err
		}
	}
	if old := s.Put(entry); old != nil {
		entry.Replaced = old
		object.SetUID(cmp.Or(object.GetUID(), old.Object.GetUID()))
		if object.GetCreationTimestamp().Time.IsZero() {
			object.SetCreationTimestamp(old.Object.GetCreationTimestamp())
		}
		return nil
	}
	if !entry.FromCluster {
		object.SetUID(UID(entry.Kind, object.GetNamespace(), object.GetName()))
	}
	switch entry.Kind {
	case "Pod":
		s.pods++
	case "Node":
		s.nodes++
	}
	if s.pods > MaxPods || s.nodes > MaxNodes {
		return entry.Problemf("", "the input passes the limit of %d pods and %d nodes", MaxPods, MaxNodes)
	}
	return nil
}

// UID makes one up, the same on every run.
func UID(kind, namespace, name string) types.UID {
	return types.UID(uuid.NewSHA1(uuid.Nil, []byte(kind+"/"+namespace+"/"+name)).String())
}

// IsDump reports whether some node or pod comes from a running cluster.
func (s *Store) IsDump() bool {
	return slices.ContainsFunc(s.Entries, func(entry *Entry) bool {
		return entry.FromCluster && (entry.Kind == "Node" || entry.Kind == "Pod")
	})
}

// DescribedKinds are those for which the input stands for the cluster: an object that it lacks does not exist.
// Beside a dump, a manifest says nothing of the other objects of its kind.
func (s *Store) DescribedKinds() sets.Set[string] {
	kinds := sets.New[string]()
	isDump := s.IsDump()
	for _, entry := range slices.Concat(s.Entries, s.Deleted) {
		if !isDump || entry.Deployed().FromCluster {
			kinds.Insert(entry.Kind)
		}
	}
	return kinds
}
