package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
)

// paged is an answer that has every format.
type paged interface {
	answer
	Markdown(w io.Writer) error
	HTML(ctx context.Context, w io.Writer, input string) error
}

// page writes an answer's page, which says what was read: the input, its further paths, and any changes.
func (in *input) page(ctx context.Context, a paged, paths []string, changes ...string) func(io.Writer) error {
	var sources []string
	if in.example != "" {
		sources = append(sources, "the example "+in.example)
	}
	if in.cluster.Given() {
		sources = append(sources, "the cluster of "+cmp.Or(in.cluster.Context, in.cluster.Kubeconfig, "the current context"))
	}
	for _, path := range slices.Concat(in.files, paths) {
		sources = append(sources, cmp.Or(map[string]string{"-": "standard input"}[path], path))
	}
	parts := append([]string{strings.Join(sources, ", ")}, changes...)
	if in.namespace != "" {
		parts = append(parts, "in the namespace "+in.namespace)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return func(w io.Writer) error { return a.HTML(ctx, w, strings.Join(parts, "; ")) }
}

func labelled(label string, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return label + " " + strings.Join(paths, ", ")
}
