// Package apiserver does to the input what kubectl and an API server would: merge, validate, delete and admit.
// The rules are Kubernetes' own.
package apiserver

import (
	"context"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// WithoutOriginal says what becomes of the fields that only the live object has, where nothing shows what was applied last.
type WithoutOriginal int

const (
	// DropLiveFields is right if nobody has edited the live object.
	DropLiveFields WithoutOriginal = iota
	// KeepLiveFields is what kubectl does.
	KeepLiveFields
)

// Applied is the input once its manifests have been through kubectl apply.
type Applied struct {
	// Store has the live object in the place of a refused manifest, and the refusal among its diagnostics.
	Store *objects.Store
	// Dropped names the live fields that KeepLiveFields would have kept.
	Dropped diag.List
}

// applier is one call of Apply.
type applier struct {
	Applied
	given           *objects.Store
	withoutOriginal WithoutOriginal
	// previous and next have the manifests of --before and of --after.
	previous, next map[objectKey]*objects.Entry
	// served means that an API server wrote the dump.
	served bool
	// dumped are the kinds that the dump holds. They are listed on first use.
	dumped sets.Set[string]
	// captures are the files that are captures of such a dump.
	captures sets.Set[string]
	// sketches are the workloads that are written without images.
	sketches sets.Set[objectInFile]
	// podErrors is by validationKey.
	podErrors   map[string]field.ErrorList
	diagnostics diag.List
	problems    manifest.Problems
}

type objectKey struct{ group, kind, namespace, name string }

type objectInFile struct {
	objectKey
	file string
}

func keyOf(entry *objects.Entry) objectKey {
	return objectKey{entry.Group, entry.Kind, entry.Object.GetNamespace(), entry.Object.GetName()}
}

// Apply merges each manifest into its live object, and validates the outcome. It leaves the store as it is.
// What a dump holds and no manifest touches is not looked at. Bad input is a manifest.Problems.
func Apply(ctx context.Context, store *objects.Store, withoutOriginal WithoutOriginal) (Applied, error) {
	a := newApplier(store, withoutOriginal)
	outcomes := map[*objects.Entry]*objects.Entry{}
	for _, entry := range store.Entries {
		if a.refusesAsTerminating(entry) {
			outcomes[entry] = nil
			continue
		}
		if entry.Manifest == nil && entry.Replaced == nil {
			continue
		}
		if err := ctx.Err(); err != nil {
			return Applied{}, err
		}
		if outcome := a.applyAll(ctx, entry, a.previous[keyOf(entry)]); outcome != entry {
			outcomes[entry] = outcome
		}
	}
	a.Store = store.With(outcomes)
	a.Store.Diagnostics = slices.Concat(store.Diagnostics, a.diagnostics, doubtOtherCounts(a.Store))
	return a.Applied, a.problems.Err()
}

func newApplier(store *objects.Store, withoutOriginal WithoutOriginal) *applier {
	a := &applier{
		given: store, withoutOriginal: withoutOriginal, served: IsServed(store), captures: servedCaptures(store),
		previous: manifestsIn(store.Previous), next: manifestsIn(store.Next),
		sketches: sets.New[objectInFile](), podErrors: map[string]field.ErrorList{},
	}
	for _, entry := range store.Entries {
		for version := entry; version != nil; version = version.Replaced {
			if version.Manifest != nil && isSketch(version) {
				a.sketches.Insert(objectInFile{keyOf(version), version.At.File})
			}
		}
	}
	return a
}

func manifestsIn(entries []*objects.Entry) map[objectKey]*objects.Entry {
	byKey := map[objectKey]*objects.Entry{}
	for _, entry := range entries {
		if entry.Manifest != nil {
			byKey[keyOf(entry)] = entry
		}
	}
	return byKey
}

// isSuperseded reports whether a manifest of --before is applied already, and --after changes it. Nobody
// applies it again, so the earlier side has the live object with whatever has been edited in it since.
func (a *applier) isSuperseded(entry, live *objects.Entry) bool {
	next := a.next[keyOf(entry)]
	if next == nil || live.LastApplied() == nil {
		return false
	}
	own := appliedFields(entry.Manifest.JSON, entry)
	return reflect.DeepEqual(own, appliedFields(live.LastApplied(), entry)) && !reflect.DeepEqual(own, appliedFields(next.Manifest.JSON, next))
}

// applyAll applies the versions of one object in their order. It is nil if the object does not come to exist.
func (a *applier) applyAll(ctx context.Context, entry, previous *objects.Entry) *objects.Entry {
	var live *objects.Entry
	if entry.Replaced != nil {
		live = a.applyAll(ctx, entry.Replaced, nil)
	}
	switch {
	case entry.Manifest == nil && isEditedCopy(entry, live):
		return a.update(ctx, over(entry, live), live)
	case entry.Manifest == nil:
		return over(entry, live)
	case live == nil:
		return a.create(ctx, entry, previous)
	case a.isSuperseded(entry, live):
		return live
	case entry.IsMerged() && live.Deployed().FromCluster && len(entry.Manifest.Problems) == 0:
		return over(entry, live)
	case entry.Kind == "Job" && (entry.IsAlwaysRemade() || entry.IsForced() && live.RunsAgain):
		return a.remake(ctx, entry, live)
	}
	merged := a.merge(entry, live, previous)
	if !entry.IsForced() {
		return a.update(ctx, merged, live)
	}
	return a.force(ctx, entry, merged, live)
}

// over returns the entry with another live object beneath it.
func over(entry, live *objects.Entry) *objects.Entry {
	if entry.Replaced == live {
		return entry
	}
	laid := *entry
	laid.Replaced = live
	return &laid
}

// isEditedCopy reports whether the entry is output of kubectl get that someone has edited: it has the
// same UID, no other resourceVersion, and other content. A later dump is no edit.
func isEditedCopy(entry, live *objects.Entry) bool {
	if live == nil || !entry.FromCluster || entry.Kind == "Pod" || entry.Object.GetUID() != live.Object.GetUID() {
		return false
	}
	version := entry.Object.GetResourceVersion()
	return (version == "" || version == live.Object.GetResourceVersion()) && !equality.Semantic.DeepEqual(entry.Object, live.Object)
}

// create takes the earlier manifest, or nil. That stands for the live object if the input does not show the kind at all.
func (a *applier) create(ctx context.Context, entry, previous *objects.Entry) *objects.Entry {
	var standIn *objects.Entry
	if previous != nil && previous != entry && !entry.IsForced() && !a.dumpHas(entry.Kind) {
		standIn = previous
	}
	if !a.accepts(entry, a.validate(ctx, entry, standIn)) {
		return nil
	}
	created := *entry
	created.Replaced = nil
	created.RunsAgain = entry.Kind == "Job" && entry.IsForced()
	if standIn != nil && entry.ReplicasOmitted && !standIn.ReplicasOmitted {
		created.ReplicasOmitted = false
		a.warnOfDroppedReplicas(entry, int64(*objects.ReplicasOf(standIn.Object)))
	}
	if created == *entry {
		return entry
	}
	return &created
}

func (a *applier) dumpHas(kind string) bool {
	if a.dumped == nil {
		a.dumped = sets.New[string]()
		for _, entry := range a.given.Entries {
			if entry.Deployed().FromCluster {
				a.dumped.Insert(entry.Kind)
			}
		}
	}
	return a.dumped.Has(kind)
}

func (a *applier) update(ctx context.Context, merged, live *objects.Entry) *objects.Entry {
	if !a.accepts(merged, a.validate(ctx, merged, live)) {
		return live
	}
	return merged
}

// force is for a deployment tool that deletes an object, and makes it anew, if the update is refused.
func (a *applier) force(ctx context.Context, entry, merged, live *objects.Entry) *objects.Entry {
	errs := a.validate(ctx, merged, live)
	switch {
	case len(errs) == 0:
		return a.update(ctx, merged, live)
	case entry.Kind == "Job":
		return a.remake(ctx, entry, live)
	case !a.accepts(entry, a.validate(ctx, entry, nil)):
		return live
	case entry.Kind != "Pod":
		a.diagnostics.Add(entry.Diagnose(diag.NotSimulated, errs[0].Field,
			"is immutable, so the object is deleted and made anew; it is simulated as an update"))
	}
	return over(entry, live)
}

// remake starts a Job from nothing.
func (a *applier) remake(ctx context.Context, entry, live *objects.Entry) *objects.Entry {
	fresh := *entry
	job := new(*entry.Object.(*batchv1.Job))
	job.UID = objects.UID(entry.Kind, job.Namespace, job.Name)
	job.CreationTimestamp.Reset()
	fresh.Object = job
	if created := a.create(ctx, &fresh, nil); created != nil {
		return created
	}
	return live
}

// accepts reports a refusal, or else what keeps the object from being simulated.
func (a *applier) accepts(entry *objects.Entry, errs field.ErrorList) bool {
	if len(errs) > 0 {
		a.diagnostics.Add(refusal(entry, errs))
		return false
	}
	if entry.Manifest != nil {
		a.problems = append(a.problems, entry.Manifest.Problems...)
	}
	return true
}

func (a *applier) warnOfDroppedReplicas(entry *objects.Entry, running int64) {
	if running != 1 {
		a.diagnostics.Add(entry.Diagnose(diag.ReplicasDropped, "spec.replicas",
			"was applied before and is left out now, so kubectl apply takes it from %d to 1", running))
	}
}

// IsServed reports whether an API server wrote the dump, or the one of which the input is a capture.
func IsServed(store *objects.Store) bool {
	hasServedObject := slices.ContainsFunc(store.Entries, func(entry *objects.Entry) bool { return isServed(entry.Deployed()) })
	return hasServedObject || len(servedCaptures(store)) > 0
}

func servedCaptures(store *objects.Store) sets.Set[string] {
	files := sets.New[string]()
	for _, entry := range objects.Each[*apis.Autoscaler](store) {
		for version := entry; version != nil; version = version.Replaced {
			if version.Object.GetAnnotations()[objects.ServedAnnotation] != "" {
				files.Insert(version.At.File)
			}
		}
	}
	return files
}

// isServed reports whether an object is as an API server wrote it, and neither a capture's nor written by hand.
func isServed(entry *objects.Entry) bool {
	return entry.FromCluster && (entry.Object.GetResourceVersion() != "" || entry.Object.GetGeneration() > 0)
}

func isSketch(entry *objects.Entry) bool {
	template := objects.AnyTemplateOf(entry.Object)
	return template != nil && objects.IsPartial(template) && (entry.Manifest == nil || !entry.Manifest.HasBlankImage())
}

// isDeployed reports whether a cluster is known to have the object as it is written, so that its immutable fields hold.
// A Job without a UID may have been cleaned up since, or never run.
func isDeployed(entry *objects.Entry) bool {
	first := entry.Deployed()
	if job, is := first.Object.(*batchv1.Job); is && !first.FromCluster {
		return job.Status.StartTime != nil || job.Status.Active > 0 || !job.CreationTimestamp.IsZero()
	}
	return first.FromCluster || first.Group == appsv1.GroupName && !isSketch(first)
}
