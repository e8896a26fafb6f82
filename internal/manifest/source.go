package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Source is a named stream of YAML or JSON.
type Source struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// FromReader makes a Source that can be read once.
func FromReader(name string, r io.Reader) Source {
	return Source{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
}

// FromBytes makes a Source that can be read any number of times.
func FromBytes(name string, data []byte) Source {
	return Source{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

// FromPath makes a Source of a file, or one for each YAML or JSON file under a folder, in lexical order.
func FromPath(path string) ([]Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fileProblem(path, err)
	}
	if !info.IsDir() {
		return []Source{fromFile(path)}, nil
	}
	var sources []Source
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return fileProblem(filepath.Join(path, name), err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case !entry.IsDir() && !hidden && isManifest(name):
			sources = append(sources, fromFile(filepath.Join(path, name)))
		}
		return nil
	})
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("%s: this folder has no .yaml, .yml or .json files", path)
	}
	return sources, err
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")))
}

func fromFile(path string) Source {
	return Source{Name: path, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
}

// fileProblem names the file once, where the operating system's message would name it again.
func fileProblem(name string, err error) Problem {
	if problem, ok := errors.AsType[Problem](err); ok {
		return problem
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut short")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Problem{Position: Position{File: name}, Message: err.Error()}
}
