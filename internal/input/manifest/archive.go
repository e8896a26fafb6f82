package manifest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
)

// Limits on the files that are read from one archive.
const (
	maxArchiveFiles = 200_000
	maxArchiveBytes = 16 << 30
)

func isArchive(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz")
}

// fromArchive gives the sources of a support bundle as its folder would, and writes nothing to disk.
func fromArchive(name string) ([]Source, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fileProblem(name, err)
	}
	defer func() { _ = file.Close() }()
	sources, err := readArchive(name, file)
	if err == nil && len(sources) == 0 {
		err = errors.New("this archive is no support bundle of troubleshoot.sh, since it has no " + resourcesFolder + "; unpack it, and give its files")
	}
	if err != nil {
		return nil, fileProblem(name, err)
	}
	slices.SortStableFunc(sources, func(a, b Source) int { return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/")) })
	return withoutCopies(sources), nil
}

func readArchive(name string, file io.Reader) (sources []Source, _ error) {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	archive := tar.NewReader(unzipped)
	// Each file is compressed again, so that the archive never takes much more memory than its own size.
	zipper, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	left := int64(maxArchiveBytes)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, unzipped) // The checksum comes last.
			return sources, err
		} else if err != nil {
			return nil, err
		}
		member := path.Clean("/" + header.Name)
		_, below, _ := strings.Cut(member, "/"+resourcesFolder+"/")
		part := partOf(below)
		if part == 0 || header.Typeflag != tar.TypeReg {
			continue
		}

		left -= header.Size
		if left < 0 || len(sources) == maxArchiveFiles {
			return nil, fmt.Errorf("this archive passes the limit of %d files or %d GiB; unpack it, and give the folder", maxArchiveFiles, maxArchiveBytes>>30)
		}
		var zipped bytes.Buffer
		zipper.Reset(&zipped)
		_, err = io.Copy(zipper, archive)
		if err := errors.Join(err, zipper.Close()); err != nil {
			return nil, err
		}
		source := FromBytes(name+member, zipped.Bytes())
		source.Folder = name
		source.Part = part
		sources = append(sources, source)
	}
}
