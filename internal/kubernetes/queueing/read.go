package queueing

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// catalog holds the input's queue objects, decoded and checked.
type catalog struct {
	flavors         index[kueue.ResourceFlavor]
	clusterQueues   index[kueue.ClusterQueue]
	cohorts         index[kueue.Cohort]
	localQueues     index[kueue.LocalQueue]
	priorityClasses index[kueue.WorkloadPriorityClass]
	checks          index[kueue.AdmissionCheck]
	configs         index[kueue.ProvisioningRequestConfig]
	topologies      index[topology]
	workloads       index[kueue.Workload]
	givenRequests   index[provisioningRequest]

	entries map[metav1.Object]*objects.Entry
	// passedOver counts, by kind, the objects of these API groups that play no part.
	passedOver map[string]int
}

type topology struct {
	kueue.Object `json:",inline"`
	Spec         kueue.Unread `json:"spec"`
}

// index holds one kind, in input order and by name or namespace/name.
type index[T any] struct {
	list   []*T
	byName map[string]*T
}

func (s *index[T]) put(name string, object *T) {
	if s.byName == nil {
		s.byName = map[string]*T{}
	}
	if old := s.byName[name]; old != nil { // One spells out the namespace "default", and the other does not.
		s.list = slices.DeleteFunc(s.list, func(other *T) bool { return other == old })
	}
	s.byName[name] = object
	s.list = append(s.list, object)
}

// inspection is the reading of one object.
type inspection struct {
	*catalog
	entry       *objects.Entry
	raw         *objects.Raw
	diagnostics *diag.List
	problems    manifest.Problems
}

type kind struct {
	group    string
	versions []string
	read     func(*inspection)
}

const (
	clusterWide = false
	namespaced  = true
)

func kueueKind(read func(*inspection), olderVersions ...string) kind {
	return kind{kueue.Group, append([]string{"v1beta2", "v1beta1"}, olderVersions...), read}
}

// Reads reports whether a kind of the queues' API groups plays a part.
func Reads(kind string) bool {
	_, known := kinds[kind]
	return known
}

var kinds = map[string]kind{
	"ResourceFlavor":            kueueKind(func(in *inspection) { readInto(in, &in.flavors, clusterWide, in.flavor) }),
	"ClusterQueue":              kueueKind(func(in *inspection) { readInto(in, &in.clusterQueues, clusterWide, in.clusterQueue) }),
	"Cohort":                    kueueKind(func(in *inspection) { readInto(in, &in.cohorts, clusterWide, in.cohort) }, "v1alpha1"),
	"LocalQueue":                kueueKind(func(in *inspection) { readInto(in, &in.localQueues, namespaced, in.localQueue) }),
	"WorkloadPriorityClass":     kueueKind(func(in *inspection) { readInto(in, &in.priorityClasses, clusterWide, nil) }),
	"AdmissionCheck":            kueueKind(func(in *inspection) { readInto(in, &in.checks, clusterWide, in.check) }),
	"ProvisioningRequestConfig": kueueKind(func(in *inspection) { readInto(in, &in.configs, clusterWide, in.config) }),
	"Workload":                  kueueKind(func(in *inspection) { readInto(in, &in.workloads, namespaced, in.workload) }),
	"Topology":                  kueueKind(func(in *inspection) { readInto(in, &in.topologies, clusterWide, nil) }, "v1alpha1"),
	"ProvisioningRequest": {provisioning.Group, []string{"v1", "v1beta1"},
		func(in *inspection) { readInto(in, &in.givenRequests, namespaced, in.request) }},
}

func readCatalog(store *objects.Store, diagnostics *diag.List) (*catalog, error) {
	in := &inspection{catalog: &catalog{entries: map[metav1.Object]*objects.Entry{}, passedOver: map[string]int{}}, diagnostics: diagnostics}
	for raw, entry := range objects.Each[*objects.Raw](store) {
		if entry.Group == kueue.Group || entry.Group == provisioning.Group {
			in.raw = raw
			in.entry = entry
			in.read()
		}
	}
	return in.catalog, in.problems.Err()
}

func (in *inspection) read() {
	k, known := kinds[in.raw.Kind]
	switch {
	case known && in.entry.Group == k.group && slices.Contains(k.versions, strings.TrimPrefix(in.raw.APIVersion, k.group+"/")):
		k.read(in)
	case known:
		in.refuse("apiVersion", "%q cannot be read: a %s needs %s/%s or %s", in.raw.APIVersion, in.raw.Kind, k.group, k.versions[0], k.versions[1])
	default:
		for name := range kinds {
			if strings.EqualFold(name, in.raw.Kind) {
				in.refuse("kind", "%q has the wrong letter case: write %s", in.raw.Kind, name)
			}
		}
		in.passedOver[in.raw.Kind]++
	}
}

func readInto[T any, P interface {
	*T
	metav1.Object
}](in *inspection, s *index[T], isNamespaced bool, check func(P)) {
	object := P(new(T))
	if !in.decode(object) {
		return
	}
	name := in.raw.Name
	object.SetName(name)
	object.SetCreationTimestamp(in.raw.CreationTimestamp)
	if isNamespaced {
		object.SetNamespace(cmp.Or(in.raw.Namespace, metav1.NamespaceDefault))
		name = nameOf(object)
	}
	if check != nil {
		check(object)
	}
	s.put(name, object)
	in.entries[object] = in.entry
}

func nameOf(object metav1.Object) string { return object.GetNamespace() + "/" + object.GetName() }

func (in *inspection) refuse(field, format string, args ...any) {
	in.problems = append(in.problems, in.entry.Problemf(field, format, args...))
}

// warn is for what bears on the queues, and is not simulated.
func (in *inspection) warn(field, format string, args ...any) {
	in.diagnostics.Add(in.entry.Diagnose(diag.QueueNotSimulated, field, format, args...))
}
