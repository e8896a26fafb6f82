package objects

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// reading is one call of Read. It judges each source as a whole.
type reading struct {
	*Store
	problems manifest.Problems
	// causes are what makes the input incomplete and may also explain its problems.
	causes manifest.Problems
	// origins maps a file to the path that the user gave for it.
	origins map[string]string
	// filled has the origins that held an object or a list.
	filled    map[string]bool
	sideFiles []string
	// unplaced have the objects that named no namespace.
	unplaced []*decoded
}

const (
	notKustomized = "this has a kustomization, whose replicas, namespace and patches are not applied; pipe it in with: kubectl kustomize FOLDER | simulate -f -"
	emptySource   = "%s is empty; the command that wrote it may have failed"
)

// originOf is the path that the user gave.
func originOf(source manifest.Source) string { return cmp.Or(source.Folder, source.Name) }

func (r *reading) noteCause(file, message string) {
	cause := manifest.Problem{Position: manifest.Position{File: file}, Message: message}
	r.causes = append(r.causes, cause)
	r.Diagnostics.Add(diag.InputCutShort.New(diag.File(file), "%v", cause))
}

func (r *reading) noteEmpty(format, file string) {
	r.Diagnostics.AddNew(diag.InputCutShort.New(diag.File(file), format, file))
}

// take lays the results of one source over the store, unless the source is not for us.
func (r *reading) take(source manifest.Source, results []*decoded, splitErr manifest.Problems) error {
	origin := originOf(source)
	afterNodes := r.nodes > 0
	r.origins[source.Name] = origin
	if r.paths == nil {
		r.paths = map[string]string{}
	}
	r.paths[source.Name] = origin
	switch {
	case source.Folder == "":
	case source.Part != 0 && r.passesOverInBundle(source, results, splitErr):
		return nil
	case isSideFile(source, results, splitErr):
		r.sideFiles = append(r.sideFiles, source.Name)
		return nil
	case len(results)+len(splitErr) == 0:
		r.noteEmpty(emptySource, source.Name)
	}
	r.reserve(results)
	for _, result := range results {
		r.filled[origin] = r.filled[origin] || !result.blank
		r.noteLists(origin, result.listKinds)
		if result.lost != "" {
			r.noteCause(source.Name, result.lost)
		}
		// Nothing is kept of a source that breaks off, so that it can be read again.
		r.problems = append(r.problems, result.problems...)
		if len(result.problems)+len(splitErr) == 0 {
			if err := r.accept(result, afterNodes); err != nil {
				return err
			}
		}
	}
	r.problems = append(r.problems, splitErr...)
	if isEarlierCapture(results) {
		r.Diagnostics.AddNew(lacksScaleDown(source.Name))
	}
	return nil
}

// isSideFile is false for a file that is empty or breaks off, which may have been a dump.
func isSideFile(source manifest.Source, results []*decoded, splitErr manifest.Problems) bool {
	if source.IsChartFile() && !slices.ContainsFunc(results, func(d *decoded) bool { return d.entry != nil }) {
		return true
	}
	return len(splitErr) == 0 && len(results) > 0 && !slices.ContainsFunc(results, func(d *decoded) bool { return !d.foreign && !d.blank })
}

func (r *reading) accept(result *decoded, afterNodes bool) error {
	r.Diagnostics.Add(result.warnings...)
	if result.newest.After(r.Newest) {
		r.Newest = result.newest
	}
	if result.passedOver != "" {
		if r.PassedOver == nil {
			r.PassedOver = map[string]int{}
		}
		r.PassedOver[result.passedOver]++
	}
	if result.nameOnly != nil {
		r.NamesOnly = append(r.NamesOnly, result.nameOnly)
	}
	if result.namespaceOmitted && r.Namespace == "" && result.passedOver == "" {
		r.unplaced = append(r.unplaced, result)
	}
	for entry := range result.entries() {
		if err := r.acceptEntry(entry, result, afterNodes); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) acceptEntry(entry *Entry, result *decoded, afterNodes bool) error {
	if r.isIdleHook(entry) {
		r.Diagnostics.Add(entry.Diagnose(diag.NoEffect, "", "is a hook that does not run on an upgrade, and is left out"))
		return nil
	}
	markIfNew(entry, afterNodes)
	if err := r.add(entry); err != nil || result.passedOver != "" {
		return err
	}
	if old := entry.Replaced; old != nil && r.origins[old.At.File] == r.origins[entry.At.File] && (entry.FromCluster || !old.FromCluster) {
		// A later path, or a manifest after what a server returned, is an overlay that the user intends.
		r.Diagnostics.Add(entry.Diagnose(diag.Simulated, "", "given twice; this one replaces the one at %s", old.At))
	}
	return r.checkNodeTotals(entry, result.large)
}

func makesPods(entry *Entry) bool {
	return AnyTemplateOf(entry.Object) != nil || entry.Custom() != nil || entry.Kind == "Pod"
}

func (r *reading) finish(sources []manifest.Source) error {
	if len(r.problems) > 0 {
		return slices.Concat(r.causes, r.problems)
	}
	for _, source := range sources {
		switch origin := originOf(source); {
		case r.filled[origin]:
		case source.Folder != "":
			r.noteEmpty("%s is empty of Kubernetes objects", origin)
		default:
			r.noteEmpty(emptySource, origin)
		}
	}
	if len(r.sideFiles) > 0 {
		files := diag.Each(diag.File, r.sideFiles)
		r.Diagnostics.Add(diag.NoEffect.About(files, "passed over for holding no Kubernetes objects: %s", words.Some(r.sideFiles, 10)))
	}
	r.warnOfNamesakes()
	r.warnOfPartialDump(sources)
	return nil
}

// warnOfNamesakes catches a manifest that was meant to replace a workload in another namespace.
func (r *reading) warnOfNamesakes() {
	isElsewhere := func(entry *Entry) bool {
		return cmp.Or(entry.Object.GetNamespace(), metav1.NamespaceDefault) != metav1.NamespaceDefault
	}
	if len(r.unplaced) == 0 || !slices.ContainsFunc(r.Entries, isElsewhere) {
		return
	}
	unplaced := map[[2]string]*Entry{}
	for _, result := range r.unplaced {
		for entry := range result.entries() {
			if entry.Replaced == nil && makesPods(entry) {
				unplaced[[2]string{entry.Kind, entry.Object.GetName()}] = entry
			}
		}
	}
	if len(unplaced) == 0 {
		return
	}
	for _, other := range r.Entries {
		kind := other.Kind
		namespace := other.Object.GetNamespace()
		name := other.Object.GetName()
		if pod, is := other.Object.(*v1.Pod); is && metav1.GetControllerOfNoCopy(pod) != nil { // A dump may have a workload's pods alone.
			kind = strings.Replace(metav1.GetControllerOfNoCopy(pod).Kind, "ReplicaSet", "Deployment", 1)
			name = path.Base(kube.Workload(pod))
		}
		if entry := unplaced[[2]string{kind, name}]; entry != nil && namespace != metav1.NamespaceDefault {
			delete(unplaced, [2]string{kind, name})
			r.Diagnostics.Add(entry.Diagnose(diag.Namesake, "", "names no namespace, so it is counted beside %s; give -n %s if it replaces that one",
				describe(kind, namespace, name), namespace))
		}
	}
}

// warnOfPartialDump knows kubectl cluster-info dump by its files. Without -A it has kube-system and one more namespace.
func (s *Store) warnOfPartialDump(sources []manifest.Source) {
	for _, nodes := range sources {
		if filepath.Base(nodes.Name) != "nodes.json" {
			continue
		}
		var namespaces []string
		for _, pods := range sources {
			if folder := filepath.Dir(pods.Name); filepath.Base(pods.Name) == "pods.json" && filepath.Dir(folder) == filepath.Dir(nodes.Name) {
				namespaces = append(namespaces, filepath.Base(folder))
			}
		}
		if len(namespaces) > 0 && len(namespaces) <= 2 {
			folder := filepath.Dir(nodes.Name)
			s.Diagnostics.Add(diag.PodsNotDumped.New(diag.File(folder), "%s has the pods of only %s, so nodes may look emptier than they are; "+
				"dump all namespaces, with -A", folder, strings.Join(namespaces, " and ")))
		}
	}
}
