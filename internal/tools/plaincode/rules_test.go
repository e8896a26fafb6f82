package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompressedStatementsAreFound(t *testing.T) {
	for statement, want := range map[string]string{
		"a, b = b, a":                         "",
		"list[i], list[j] = list[j], list[i]": "",
		"value, err := read()":                "",
		"if err := read(); err != nil {}":     "",
		"a, b := 1, 2":                        parallelAssignment,
		"a, b = b, a+b":                       parallelAssignment,
		"for i, j := 0, 9; i < j; i++ {}":     parallelAssignment,
		"if err = read(); err != nil {}":      writingHeader,
		"if count++; count > 1 {}":            writingHeader,
		"if a {} else if stop(); b {}":        writingHeader,
		"switch total += 1; total {}":         writingHeader,
	} {
		folder := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(folder, "f.go"), []byte("package p\nfunc f() {\n"+statement+"\n}"), 0o600))
		faults, err := checkTree(folder)
		require.NoError(t, err)
		if want == "" {
			assert.Empty(t, faults, statement)
			continue
		}
		require.Len(t, faults, 1, statement)
		assert.Contains(t, faults[0], want)
		assert.Contains(t, faults[0], "f.go:3:")
	}
}
