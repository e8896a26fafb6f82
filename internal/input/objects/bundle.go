package objects

import (
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// passesOverInBundle says what a file of a support bundle shows to be missing. It is true if the file has no objects to take.
func (r *reading) passesOverInBundle(source manifest.Source, results []*decoded, splitErr manifest.Problems) bool {
	r.bundle = originOf(source)
	file := diag.File(source.Name)
	isBroken := len(splitErr) > 0 || slices.ContainsFunc(results, func(d *decoded) bool { return len(d.problems) > 0 })
	listsAll := slices.ContainsFunc(results, func(d *decoded) bool { return slices.Contains(d.listKinds, "NamespaceList") })
	r.noteCollected(source, results)
	switch {
	case source.Part == manifest.BundleErrors:
		if isBroken { // Its messages are no objects.
			r.noteUnlisted(source)
		}
		return true
	case source.Part == manifest.BundleNamespaces && !listsAll:
		r.Diagnostics.Add(diag.PodsNotDumped.New(file, "%s has only some namespaces, so nodes may look emptier than they are; collect them all", r.bundle))
		return isBroken
	case source.Part == manifest.BundleCustom && isBroken:
		kind := diag.NoEffect
		if namesAReadGroup(source.Name) {
			kind = diag.ObjectsNotDumped
		}
		r.Diagnostics.Add(kind.New(file, "%s is passed over: it does not parse, as happens when a support bundle is redacted", source.Name).On("redacted"))
		return true
	}
	return source.Part == manifest.BundleCustom && len(results) == 0
}

// noteCollected finds the namespaces that the collector has passed over in silence, as it does where it has no rights.
func (r *reading) noteCollected(source manifest.Source, results []*decoded) {
	switch source.Part {
	case manifest.BundleNamespaces:
		r.uncollected = sets.New[string]()
		for _, result := range results {
			for entry := range result.entries() {
				r.uncollected.Insert(entry.Object.GetName())
			}
		}
	case manifest.BundlePods:
		namespace, _, _ := strings.Cut(filepath.Base(source.Name), ".")
		r.uncollected.Delete(namespace)
	}
}

// noteUnlisted takes a file named KIND-errors.json.
func (r *reading) noteUnlisted(source manifest.Source) {
	const message = "%s says that the support bundle lacks some %s"
	file := diag.File(source.Name)
	kind, _, _ := strings.Cut(filepath.Base(source.Name), "-errors")
	switch kind {
	case "nodes", "pods":
		r.Diagnostics.Add(diag.InputCutShort.New(file, message, source.Name, kind))
	case "pod-disruption-budgets", "replicasets", "statefulsets", "daemonsets", "jobs":
		r.Diagnostics.Add(diag.ScaleDownUnknown.New(file, message, source.Name, kind))
		fallthrough
	default:
		r.Diagnostics.Add(diag.ObjectsNotDumped.New(file, message, source.Name, kind))
	}
}

// namesAReadGroup goes by a file's path, which has its resource's name and API group. The pods of other kinds are in the bundle.
func namesAReadGroup(name string) bool {
	groups := append([]string{"karpenter.sh", "keda.sh", "autoscaling.openshift.io"}, rawGroups...)
	return slices.ContainsFunc(groups, func(group string) bool { return strings.Contains(name, "."+group) })
}
