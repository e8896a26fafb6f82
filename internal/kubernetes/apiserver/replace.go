package apiserver

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// setByTheCluster are the live fields that stay when a manifest replaces an object, since no earlier manifest need have had them.
var setByTheCluster = []struct {
	// kinds is empty for all of them.
	kinds  string
	parent string
	keys   *regexp.Regexp
}{
	{"", "metadata", regexp.MustCompile(`^(ownerReferences|deletionTimestamp)$`)},
	{"Deployment ReplicaSet StatefulSet DaemonSet", "spec", regexp.MustCompile(`^(replicas|selector|serviceName)$`)},
	{"Deployment StatefulSet DaemonSet", "spec.template.metadata.annotations", regexp.MustCompile(`^kubectl\.kubernetes\.io/restartedAt$`)},
	{"Job", "spec", regexp.MustCompile(`^(selector|completions|managedBy)$`)},
	{"Job", "spec.template.metadata.labels", addedToJobs},
	{"Job", "spec.template.metadata.annotations", addedToJobs},
	{"Namespace", "spec", regexp.MustCompile(`^finalizers$`)},
	{"PersistentVolume", "spec", regexp.MustCompile(`^claimRef$`)},
	{"PersistentVolumeClaim", "spec", regexp.MustCompile(`^(volumeName|storageClassName|volumeAttributesClassName|dataSource|dataSourceRef)$`)},
	{"PersistentVolume PersistentVolumeClaim", "metadata.annotations", regexp.MustCompile(`kubernetes\.io/`)},
}

var addedToJobs = regexp.MustCompile(`^(job-name$|controller-uid$|(batch\.kubernetes\.io|(autoscaling|kueue)\.x-k8s\.io)/)`)

// mergeWithoutOriginal cannot tell a field that the manifest drops from one that was set only on the cluster.
func (a *applier) mergeWithoutOriginal(entry, live *objects.Entry) *objects.Entry {
	replaced := a.replace(entry, live)
	if !live.Deployed().FromCluster || changesOnlyImages(replaced, live) {
		return replaced
	}
	kept, err := mergeThreeWay(entry.Manifest.JSON, entry, live)
	if err != nil {
		return replaced
	}
	names := differences("", behaviourOf(kept), behaviourOf(replaced))
	if len(names) == 0 {
		return replaced
	}
	if a.withoutOriginal == KeepLiveFields {
		return kept
	}
	a.Dropped.Add(entry.Diagnose(diag.LiveFieldsDropped, words.Some(names, 3),
		"only the live object has this, and the change fails if it stays, as it does unless the last manifest had it; give that manifest with diff --before"))
	return replaced
}

func (a *applier) replace(entry, live *objects.Entry) *objects.Entry {
	if entry.Raw() != nil {
		return over(entry, live)
	}
	wanted := appliedFields(entry.Manifest.JSON, entry)
	current := liveFields(live)
	for _, set := range setByTheCluster {
		if set.kinds == "" || slices.Contains(strings.Fields(set.kinds), entry.Kind) {
			copyMissing(wanted, current, strings.Split(set.parent, "."), set.keys)
		}
	}
	replaced, err := decodeOver(wanted, current, entry, live)
	if err != nil {
		return over(entry, live)
	}
	return replaced
}

func copyMissing(wanted, current fields, parent []string, keys *regexp.Regexp) {
	found, _, _ := unstructured.NestedFieldNoCopy(current, parent...)
	values, _ := found.(fields)
	for key, value := range values {
		if !keys.MatchString(key) {
			continue
		}
		into := wanted
		for _, step := range parent {
			into = mapAt(into, step)
		}
		if into[key] == nil {
			into[key] = value
		}
	}
}

// behaviourOf leaves out the status, and the metadata of a workload, to which controllers and tools always add.
func behaviourOf(entry *objects.Entry) fields {
	object := liveFields(entry)
	metadata := mapAt(object, "metadata")
	delete(object, "status")
	object["metadata"] = fields{"labels": metadata["labels"], "annotations": metadata["annotations"]}
	if objects.AnyTemplateOf(entry.Object) != nil && entry.Kind != "Job" { // A Job's label can name its queue.
		delete(object, "metadata")
	}
	return object
}

// differences names the fields in which two values differ. It names no key of an annotation, which a capture may not hold.
func differences(path string, kept, replaced any) []string {
	if equality.Semantic.DeepEqual(kept, replaced) {
		return nil
	}
	var names []string
	switch kept := kept.(type) {
	case fields:
		other, _ := replaced.(fields)
		if len(other) == 0 && len(kept) != 1 || strings.HasSuffix(path, "annotations") {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(kept)) {
			names = append(names, differences(strings.TrimPrefix(path+"."+key, "."), kept[key], other[key])...)
		}
	case []any:
		other, _ := replaced.([]any)
		if len(other) != len(kept) {
			break
		}
		for i := range kept {
			names = append(names, differences(path+"["+strconv.Itoa(i)+"]", kept[i], other[i])...)
		}
	}
	if len(names) == 0 {
		return []string{path}
	}
	return names
}
