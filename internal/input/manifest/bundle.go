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
	}
	return BundleList
}

// isBundle goes by two files that the collector always writes, or tries to, since a repository may have a folder of that name too.
func isBundle(folder string) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, err := os.Stat(filepath.Join(folder, resourcesFolder, name))
			return err == nil
		})
	}
	return has("nodes.json", "nodes-errors.json") && has("pods", "pods-errors.json", "groups.json")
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

	entries, _ := os.ReadDir(folder) // A manifest that someone has put beside them must not be lost.
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && name != "version.yaml" && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(name)) {
			w.sources = append(w.sources, fromFile(filepath.Join(folder, name), w.root))
		}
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
