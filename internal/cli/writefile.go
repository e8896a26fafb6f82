package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeFile leaves a regular file as it was, unless all of the new content could be written.
func writeFile(path string, write func(io.Writer) error) error {
	err := writeTo(path, write)
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok { // It would name the temporary file.
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func writeTo(path string, write func(io.Writer) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return replaceFile(path, 0o600, write)
	}

	// Behind /dev/stdout may be a file that the shell has opened, and to replace it would lose the other output.
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if opened, err := stream.Stat(); err == nil && os.SameFile(info, opened) {
			return write(stream)
		}
	}

	if !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}

	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replaceFile(target, info.Mode().Perm(), write)
}

func replaceFile(path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".simulate-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // After the rename there is nothing to remove.
	if err := errors.Join(write(file), file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
