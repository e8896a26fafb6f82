package report

import (
	"cmp"
	"maps"
	"regexp"
)

// shortNames has, by id, what people are shown for a node group whose id is long. JSON and YAML keep the ids.
type shortNames map[string]string

// ShortName tells a node group apart from the others in few characters, and every flag accepts it. A short id is its own name.
func (d *Document) ShortName(id string) string { return cmp.Or(d.names[id], id) }

// word leaves out the punctuation around it. An id inside a longer word, such as a node's name or a quotation, is not a word.
var word = regexp.MustCompile(`[^\s(]\S*[^\s,;:.)]`)

// in shortens every id in a text.
func (n shortNames) in(text string) string {
	if len(n) == 0 {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(id string) string { return cmp.Or(n[id], id) })
}

// namesInBoth leaves its id to a group whose name another group has on either side of a diff.
func namesInBoth(before, after *Document) shortNames {
	names := shortNames{}
	owners := map[string]map[string]bool{}
	for _, side := range []*Document{before, after} {
		maps.Copy(names, side.names)
		for _, group := range side.NodeGroups {
			name := side.ShortName(group.Name)
			if owners[name] == nil {
				owners[name] = map[string]bool{}
			}
			owners[name][group.Name] = true
		}
	}
	maps.DeleteFunc(names, func(_, name string) bool { return len(owners[name]) > 1 })
	return names
}
