package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// outputFiles are those that a command will write. It adds them before it loads its input, which refuses any that it reads.
type outputFiles struct {
	files []outputFile
	// cleared means that the whole input has been compared with them.
	cleared bool
}

// outputFile is compared by identity and not by name, so that no link or spelling of a path hides an input.
type outputFile struct {
	path string
	// existing is nil for a new file.
	existing fs.FileInfo
	folders  []fs.FileInfo
}

func (o *outputFiles) add(path string) {
	file := outputFile{path: path, folders: foldersAbove(path)}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		file.existing, _ = os.Stat(target) // If it has just gone, it is a new file.
		file.folders = append(file.folders, foldersAbove(target)...)
	}
	o.files = append(o.files, file)
}

// foldersAbove has the system resolve each "..", since cleaning a path goes wrong after a link.
func foldersAbove(path string) (folders []fs.FileInfo) {
	for folder, _ := filepath.Split(path); ; folder += "../" {
		info, err := os.Stat(folder + ".")
		if err != nil || containsFile(folders, info) {
			return folders
		}
		folders = append(folders, info)
	}
}

func containsFile(files []fs.FileInfo, wanted fs.FileInfo) bool {
	return slices.ContainsFunc(files, func(file fs.FileInfo) bool { return os.SameFile(file, wanted) })
}

// refuseOutputs fails if an output is among the paths, under them, or the kubeconfig.
func (in *input) refuseOutputs(paths []string) error {
	if len(in.outputs.files) == 0 {
		return nil
	}
	var read []string
	if in.cluster.Given() {
		read = in.cluster.Kubeconfigs()
	}
	for _, path := range paths {
		if path != "-" {
			read = append(read, manifest.Reach(path)...)
		}
	}
	if stdin, isFile := in.streams.In.(*os.File); isFile && slices.Contains(paths, "-") {
		info, err := stdin.Stat()
		if err != nil {
			return err
		}
		if err := in.outputs.refuseFile("on standard input", info); err != nil {
			return err
		}
	}
	return in.outputs.refuse(read...)
}

// refuse fails if an output is one of these files, or is inside one of these folders.
func (o *outputFiles) refuse(inputs ...string) error {
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err != nil { // What is not there cannot be lost.
			continue
		}
		if err := o.refuseFile(input, info); err != nil {
			return err
		}
	}
	return nil
}

func (o *outputFiles) refuseFile(name string, input fs.FileInfo) error {
	if input.Mode()&fs.ModeCharDevice != 0 { // A terminal or /dev/null has no content to lose.
		return nil
	}
	for _, output := range o.files {
		if os.SameFile(output.existing, input) {
			return fmt.Errorf("%s: this would overwrite the input %s; write to another file", output.path, name)
		}
		if containsFile(output.folders, input) {
			return fmt.Errorf("%s: this is inside the input folder %s; write to a file outside it", output.path, name)
		}
	}
	return nil
}
