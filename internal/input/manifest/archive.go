package manifest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Limits on the files that are read from one archive.
const (
	maxArchiveFiles = 200_000
	maxArchiveBytes = 16 << 30
	maxArchivePath  = 4096
)

const unpackIt = "unpack it, and give the folder"

func isArchive(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz")
}

// archive is what is kept of one. The paths in it start with a slash.
type archive struct {
	// files are compressed again, so that they never take much more memory than the archive's own size.
	files []archived
	// resources has what is right under each resourcesFolder, by the folder above that.
	resources map[string][]string
	// manifests are the paths of all its YAML and JSON files.
	manifests []string
	unpacked  int64
}

type archived struct {
	path   string
	part   BundlePart
	zipped []byte
}

// fromArchive gives the sources of a support bundle as its folder would, and writes nothing to disk.
func fromArchive(name string) ([]Source, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fileProblem(name, err)
	}
	defer func() { _ = file.Close() }()

	a := &archive{resources: map[string][]string{}}
	if err := a.read(file); err != nil {
		return nil, fileProblem(name, err)
	}
	sources, err := a.sources(name)
	if err != nil {
		return nil, fileProblem(name, err)
	}
	return sources, nil
}

func (a *archive) read(file io.Reader) error {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return errors.New("this is no gzip file; the command that wrote it may have failed")
	}
	members := tar.NewReader(unzipped)
	zipper, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, unzipped) // The checksum comes last.
			return err
		}
		if err == nil {
			err = a.add(header, members, zipper)
		}
		if err != nil {
			return err
		}
	}
}

func (a *archive) add(header *tar.Header, content io.Reader, zipper *gzip.Writer) error {
	name := path.Clean("/" + header.Name)
	if header.Typeflag != tar.TypeReg || !isManifest(name) || strings.HasPrefix(path.Base(name), ".") {
		return nil
	}
	if len(a.manifests) == maxArchiveFiles || len(name) > maxArchivePath {
		return fmt.Errorf("this archive passes the limit of %d files, or of %d bytes for a path; %s", maxArchiveFiles, maxArchivePath, unpackIt)
	}
	a.manifests = append(a.manifests, name)

	root, below, isResource := strings.Cut(name, "/"+resourcesFolder+"/")
	if isResource {
		top, _, _ := strings.Cut(below, "/")
		a.resources[root+"/"] = append(a.resources[root+"/"], top)
	}
	part := partOf(below)
	if part == 0 && (isResource || !isAddedToBundle(path.Base(name))) {
		return nil
	}

	if header.Size > maxArchiveBytes-a.unpacked {
		return fmt.Errorf("this archive passes the limit of %d GiB; %s", maxArchiveBytes>>30, unpackIt)
	}
	a.unpacked += header.Size
	var zipped bytes.Buffer
	zipper.Reset(&zipped)
	if _, err := io.Copy(zipper, content); err != nil {
		return err
	}
	err := zipper.Close()
	a.files = append(a.files, archived{name, part, zipped.Bytes()})
	return err
}

// bundle is the first folder that is one, with a slash at its end, or else empty.
func (a *archive) bundle() string {
	for _, folder := range slices.Sorted(maps.Keys(a.resources)) {
		if marksABundle(func(name string) bool { return slices.Contains(a.resources[folder], name) }) {
			return folder
		}
	}
	return ""
}

// sources refuses an archive that has objects outside its bundle, since those would be lost.
func (a *archive) sources(name string) ([]Source, error) {
	bundle := a.bundle()
	if bundle == "" {
		return nil, fmt.Errorf("this archive is no support bundle of troubleshoot.sh, since it has no %s with nodes and pods; %s", resourcesFolder, unpackIt)
	}
	for _, file := range a.manifests {
		if !strings.HasPrefix(file, bundle) {
			return nil, fmt.Errorf("this archive has %s outside its support bundle; %s", file[1:], unpackIt)
		}
	}

	slices.SortStableFunc(a.files, func(a, b archived) int { return slices.Compare(strings.Split(a.path, "/"), strings.Split(b.path, "/")) })
	var own, added []Source
	for _, file := range a.files {
		source := FromBytes(name+file.path, file.zipped)
		source.Folder = name
		source.Part = file.part
		switch folder, _ := path.Split(file.path); {
		case folder == bundle:
			added = append(added, source)
		case strings.HasPrefix(folder, bundle+resourcesFolder+"/"):
			own = append(own, source)
		}
	}
	return append(withoutCopies(own), added...), nil
}
