package promises

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	root    = "../.."
	listing = root + "/docs/api.txt"
)

// TestExportedAPI compares the code with docs/api.txt. UPDATE=1 adds what is new, and never drops a line.
func TestExportedAPI(t *testing.T) {
	text, err := os.ReadFile(listing)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	exported := exportedAPI(t)
	for _, line := range promised {
		assert.True(t, slices.Contains(exported, line), "a released name is gone or has changed: %s", line)
	}
	if os.Getenv("UPDATE") != "" && !t.Failed() {
		require.NoError(t, os.WriteFile(listing, []byte(strings.Join(exported, "\n")+"\n"), 0o644))
		return
	}
	for _, line := range exported {
		assert.True(t, slices.Contains(promised, line), "newly exported; if it is to be kept for good, run with UPDATE=1: %s", line)
	}
}

func exportedAPI(t *testing.T) (lines []string) {
	folders, err := os.ReadDir(root)
	require.NoError(t, err)
	for _, folder := range folders {
		if name := folder.Name(); folder.IsDir() && name != "internal" {
			for _, line := range declarations(t, name) {
				lines = append(lines, name+": "+line)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func declarations(t *testing.T, folder string) (lines []string) {
	paths, err := filepath.Glob(filepath.Join(root, folder, "*.go"))
	require.NoError(t, err)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		if !strings.HasSuffix(path, "_test.go") && ast.FileExports(file) {
			for _, declaration := range file.Decls {
				lines = append(lines, describe(declaration)...)
			}
		}
	}
	return lines
}

func describe(declaration ast.Decl) (lines []string) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil {
			return []string{"func " + d.Name.Name + signature(d.Type)}
		}
		if receiver := types.ExprString(d.Recv.List[0].Type); ast.IsExported(strings.TrimPrefix(receiver, "*")) {
			return []string{"func (" + receiver + ") " + d.Name.Name + signature(d.Type)}
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				lines = append(lines, describeType(s)...)
			case *ast.ValueSpec:
				for i, name := range s.Names {
					line := fmt.Sprint(d.Tok, " ", name)
					if s.Type != nil {
						line += " " + types.ExprString(s.Type)
					}
					if d.Tok == token.CONST && i < len(s.Values) {
						line += " = " + types.ExprString(s.Values[i])
					}
					lines = append(lines, line)
				}
			}
		}
	}
	return lines
}

// describeType gives an interface one line, since one more method would break those who implement it.
func describeType(spec *ast.TypeSpec) []string {
	prefix := "type " + spec.Name.Name + " "
	if spec.Assign.IsValid() {
		prefix += "= "
	}
	structure, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return []string{prefix + types.ExprString(spec.Type)}
	}
	lines := []string{prefix + "struct"}
	for _, field := range structure.Fields.List {
		kind := types.ExprString(field.Type)
		if field.Tag != nil {
			kind += " " + field.Tag.Value
		}
		if len(field.Names) == 0 {
			lines = append(lines, prefix+"struct, embeds "+kind)
		}
		for _, name := range field.Names {
			lines = append(lines, prefix+"struct, "+name.Name+" "+kind)
		}
	}
	return lines
}

// signature leaves out the parameters' names, which are no promise.
func signature(function *ast.FuncType) string {
	list := func(fields *ast.FieldList) string {
		var kinds []string
		if fields != nil {
			for _, field := range fields.List {
				kinds = append(kinds, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
			}
		}
		return "(" + strings.Join(kinds, ", ") + ")"
	}
	return list(function.Params) + strings.TrimSuffix(" "+list(function.Results), " ()")
}
