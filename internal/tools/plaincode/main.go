// Command plaincode lists the compressed statements in the Go files below the current folder, and fails if there are any.
package main

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	faults, err := checkTree(".")
	if err != nil {
		log.Fatal(err)
	}
	for _, fault := range faults {
		fmt.Println(fault)
	}
	if len(faults) > 0 {
		os.Exit(1)
	}
}

// checkTree parses the files and does not build them, so it covers every build tag and module.
func checkTree(root string) ([]string, error) {
	var faults []string
	positions := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, f := range check(file) {
			faults = append(faults, fmt.Sprintf("%s: %s", positions.Position(f.at), f.message))
		}
		return nil
	})
	return faults, err
}
