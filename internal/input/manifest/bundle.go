package manifest

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// BundlePart says what a file of a troubleshoot.sh support bundle holds. It is zero for any other file.
type BundlePart int

// The parts.
const (
	BundleList BundlePart = iota + 1
	// BundleNamespaces is no NamespaceList if only some namespaces were collected.
	BundleNamespaces
	// BundlePods are those of the namespace that the file is named after.
	BundlePods
	// BundleCustom has custom resources, which redaction may have broken.
	BundleCustom
	// BundleErrors says why a kind could not be listed.
	BundleErrors
)

// resourcesFolder has all of a bundle's Kubernetes objects.
const resourcesFolder = "cluster-resources"

// bundleKinds name the files and folders in it that bear on a simulation.
var bundleKinds = strings.Fields(`
	nodes namespaces pods deployments replicasets statefulsets daemonsets jobs cronjobs pod-disruption-budgets limitranges resource-quota
	resource-quotas pvcs pvs storage-classes volumeattachments priorityclasses services serviceaccounts configmaps
	mutating-webhook-configurations validating-webhook-configurations`)

// partOf takes a path below the resourcesFolder, with slashes. It is zero for a file that is not read.
func partOf(name string) BundlePart {
	steps := strings.Split(strings.TrimSuffix(name, path.Ext(name)), "/")
	kind, isErrors := strings.CutSuffix(steps[0], "-errors")
	switch {
	case !isManifest(name):
		return 0
	case kind == "custom-resources" && len(steps) > 1 && !strings.HasSuffix(steps[1], "-errors"):
		return BundleCustom
	case !slices.Contains(bundleKinds, kind) || len(steps) > 2:
		return 0
	case isErrors:
		return BundleErrors
	case kind == "namespaces":
		return BundleNamespaces
	case kind == "pods":
		return BundlePods
	}
	return BundleList
}

// marksABundle goes by two files that the collector always writes, or tries to, since a repository may have a resourcesFolder too.
func marksABundle(has func(name string) bool) bool {
	hasOneOf := func(names ...string) bool { return slices.ContainsFunc(names, has) }
	return hasOneOf("nodes.json", "nodes-errors.json") && hasOneOf("pods", "pods-errors.json", "groups.json")
}

func isBundle(folder string) bool {
	return marksABundle(func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, resourcesFolder, name))
		return err == nil
	})
}

// isAddedToBundle takes the name of a file beside the resourcesFolder. A manifest that someone has put there must not be lost.
func isAddedToBundle(name string) bool {
	return name != "version.yaml" && !strings.HasPrefix(name, ".") && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name))
}

// aboveResources is the bundle itself for a path to its resourcesFolder, and else the path.
func aboveResources(folder string) string {
	if parent := filepath.Dir(filepath.Clean(folder)); filepath.Base(folder) == resourcesFolder && isBundle(parent) {
		return parent
	}
	return folder
}

// bundle walks only the folder with the objects. The rest is logs, and the output of other collectors.
func (w *walk) bundle(folder string) error {
	resources := filepath.Join(folder, resourcesFolder)
	inner := &walk{root: w.root, seen: w.seen}
	err := inner.folder(resources)
	var sources []Source
	for _, source := range inner.sources {
		name, _ := filepath.Rel(resources, source.Name) // It was found there.
		source.Part = partOf(filepath.ToSlash(name))
		if source.Part != 0 {
			sources = append(sources, source)
		}
	}
	w.sources = append(w.sources, withoutCopies(sources)...)

	entries, listErr := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.IsDir() && isAddedToBundle(entry.Name()) {
			w.sources = append(w.sources, fromFile(filepath.Join(folder, entry.Name()), w.root))
		}
	}
	if err == nil && listErr != nil {
		return fileProblem(folder, listErr)
	}
	return err
}

// withoutCopies leaves out the YAML that a bundle has beside the JSON of the same objects.
func withoutCopies(sources []Source) []Source {
	names := map[string]bool{}
	for _, source := range sources {
		names[source.Name] = true
	}
	return slices.DeleteFunc(sources, func(source Source) bool {
		stem, isYAML := strings.CutSuffix(source.Name, ".yaml")
		return isYAML && names[stem+".json"]
	})
}
