package manifest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// Source is a named stream of YAML or JSON.
type Source struct {
	Name string
	// Folder is the one that the user named, for a file that was found under it.
	Folder string
	Part   BundlePart
	Open   func() (io.ReadCloser, error)
}

// FromReader makes a Source that can be read once.
func FromReader(name string, r io.Reader) Source {
	return Source{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
}

// FromBytes makes a Source that can be read any number of times.
func FromBytes(name string, data []byte) Source {
	return Source{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

func fromFile(path, folder string) Source {
	return Source{Name: path, Folder: folder, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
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
