// Package objects decodes manifests into typed Kubernetes objects, checks each
// by itself, and keeps them in input order. It makes no pods and no node groups.
package objects

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/apis"
	"github.com/scaleupsim/scaleupsim/internal/manifest"
)

// The most pods and nodes that an input may declare or imply.
const (
	MaxPods  = 2_000_000
	MaxNodes = 200_000
)

// Entry is one object and where it came from. Once in a Store it is read-only.
type Entry struct {
	Object      metav1.Object
	Group, Kind string
	At          manifest.Position
	// Created means that an API server has already admitted the object: it came with a UID.
	Created bool
	// ReplicasOmitted means that a manifest left spec.replicas to its default.
	ReplicasOmitted bool
	// PriorityOmitted means that a pod has priority 0 for want of any class. Most need no copy to be admitted that way.
	PriorityOmitted bool
	// Replaced is the object of the same name that this one was laid over.
	Replaced *Entry
}

func (e *Entry) String() string { return describe(e.Kind, e.Object.GetNamespace(), e.Object.GetName()) }

// Problemf describes a problem in a field of the object.
func (e *Entry) Problemf(field, format string, args ...any) manifest.Problem {
	return manifest.Problem{Position: e.At, Object: e.String(), Field: field, Message: fmt.Sprintf(format, args...)}
}

func describe(kind, namespace, name string) string {
	switch {
	case name == "":
		return kind
	case namespace == "":
		return kind + " " + name
	}
	return kind + " " + namespace + "/" + name
}

// Store holds the objects of all sources read so far. The zero value is empty.
type Store struct {
	// TolerateExtendedResources means that the API server has the admission plugin ExtendedResourceToleration.
	TolerateExtendedResources bool
	// Namespace is given to the objects that name none, in the place of default.
	Namespace string
	Entries   []*Entry
	// PassedOver counts, by kind, the objects that play no part.
	PassedOver map[string]int
	// Newest is the latest creation or condition time seen.
	Newest   time.Time
	Warnings Warnings
	// Incomplete has a sentence for each thing that may have hidden pods or nodes.
	Incomplete []string

	// index has the places in Entries, by name.
	index       map[scope]map[string]int
	pods, nodes int
	largeTotals map[nodeResource]float64
	// workloadKinds are in input order, replaced ones included.
	workloadKinds []*apis.WorkloadKind
}

type scope struct{ group, kind, namespace string }

func (e *Entry) scope() scope { return scope{e.Group, e.Kind, e.Object.GetNamespace()} }

// Clone returns a store that can take more objects without this one noticing.
func (s *Store) Clone() *Store {
	clone := *s
	clone.Entries, clone.index = slices.Clone(s.Entries), maps.Clone(s.index)
	for within, names := range s.index {
		clone.index[within] = maps.Clone(names)
	}
	clone.PassedOver, clone.Warnings = maps.Clone(s.PassedOver), s.Warnings.Clone()
	clone.Incomplete, clone.workloadKinds = slices.Clone(s.Incomplete), slices.Clone(s.workloadKinds)
	clone.largeTotals = maps.Clone(s.largeTotals)
	return &clone
}

// IncompleteAnnotation holds, on the Autoscaler of a capture, the lines of Incomplete as they were when it was made.
const IncompleteAnnotation = apis.Group + "/incomplete"

// AddIncomplete adds a sentence to Incomplete, unless it is there.
func (s *Store) AddIncomplete(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.Incomplete, text) {
		s.Incomplete = append(s.Incomplete, text)
	}
}

// Put adds an entry, or puts it in the place of the one with its name, which it returns.
func (s *Store) Put(entry *Entry) (replaced *Entry) {
	if s.index == nil {
		s.index = map[scope]map[string]int{}
	}
	within, name := entry.scope(), entry.Object.GetName()
	names := s.index[within]
	if names == nil {
		names = map[string]int{}
		s.index[within] = names
	}
	if at, found := names[name]; found {
		replaced, s.Entries[at] = s.Entries[at], entry
		return replaced
	}
	names[name], s.Entries = len(s.Entries), append(s.Entries, entry)
	return nil
}

// reserve makes room for the results' entries, since lists and maps that grow in steps leave more garbage than they hold.
func (s *Store) reserve(results []*decoded) {
	counts, total := map[scope]int{}, 0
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

// add lays a freshly decoded object over the store.
func (s *Store) add(entry *Entry) error {
	object := entry.Object
	if object.GetName() == "" {
		object.SetName(fmt.Sprintf("%s%d", cmp.Or(object.GetGenerateName(), "unnamed-"), len(s.Entries)))
	}
	switch object := object.(type) {
	case *apis.WorkloadKind:
		s.workloadKinds = append(s.workloadKinds, object)
	case *apis.Autoscaler:
		for line := range strings.Lines(object.Annotations[IncompleteAnnotation]) {
			s.AddIncomplete("%s", strings.TrimSpace(line))
		}
	}
	if old := s.Put(entry); old != nil && (!old.Created || !entry.RunsAgain()) {
		entry.Replaced = old
		inherit(object, old.Object)
		return nil
	}
	if !entry.Created {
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
