package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeFile leaves what is at path as it was, unless all of the new content could be written.
func writeFile(path string, write func(io.Writer) error) error {
	err := replaceFile(path, write)
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok { // It would name the temporary file.
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func replaceFile(path string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return errors.New("this is not a regular file")
		}
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
		mode = info.Mode().Perm()
	}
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
