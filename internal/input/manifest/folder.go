package manifest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FromPath makes a Source of a file, or one for each YAML or JSON file under a folder or in a support bundle, in lexical order.
func FromPath(path string) ([]Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fileProblem(path, err)
	}
	if !info.IsDir() && isArchive(path) {
		return fromArchive(path)
	}
	if !info.IsDir() && strings.EqualFold(filepath.Ext(path), ".tar") { // Without gzip's checksum, one that is cut short looks whole.
		return nil, fmt.Errorf("%s: an archive is read only as a .tar.gz; %s", path, unpackIt)
	}
	if !info.IsDir() {
		return []Source{fromFile(path, "")}, nil
	}
	w := &walk{root: path, seen: map[string]bool{}}
	err = w.folder(aboveResources(path))
	if err == nil && len(w.sources) == 0 {
		err = fmt.Errorf("%s: this folder has no .yaml, .yml or .json files", path)
	}
	return w.sources, err
}

// Reach lists the files and folders that FromPath reads for a path. What cannot be read is left for FromPath to report.
func Reach(path string) []string {
	w := &walk{root: path, seen: map[string]bool{}}
	_ = w.folder(path)
	paths := slices.AppendSeq([]string{path}, maps.Keys(w.seen))
	for _, source := range w.sources {
		paths = append(paths, source.Name)
	}
	return paths
}

// walk follows links, which fs.WalkDir does not.
type walk struct {
	root    string
	sources []Source
	// seen holds real paths, so that a folder is read once however many links lead to it.
	seen map[string]bool
}

func (w *walk) folder(path string) error {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return fileProblem(path, err)
	} else if w.seen[resolved] {
		return nil
	}
	w.seen[resolved] = true
	if isBundle(path) {
		return w.bundle(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return fileProblem(path, err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			if err := w.entry(filepath.Join(path, entry.Name()), entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) entry(path string, entry fs.DirEntry) error {
	isFolder := entry.IsDir()
	if entry.Type()&fs.ModeSymlink != 0 {
		info, err := os.Stat(path)
		if err != nil && filepath.Ext(path) == "" { // It may have led to a folder of manifests.
			return fileProblem(path, err)
		}
		isFolder = err == nil && info.IsDir()
	}
	if isFolder {
		return w.folder(path)
	}
	if source := fromFile(path, w.root); isManifest(path) || source.IsKustomization() {
		w.sources = append(w.sources, source)
	}
	return nil
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")))
}

// IsKustomization goes by the file's name, as kustomize does.
func (s Source) IsKustomization() bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(s.Name))
}

// IsChartFile goes by the file's name too, since a chart's values may be empty or look like anything.
func (s Source) IsChartFile() bool {
	name := filepath.Base(s.Name)
	return name == "Chart.yaml" || strings.HasPrefix(name, "values.") || strings.HasPrefix(name, "values-")
}
