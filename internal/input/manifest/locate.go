package manifest

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Locate finds a field such as spec.containers[0].name, or as much of it as the object has.
func (o *Object) Locate(field string) Position {
	node := o.node
	firstLine := o.firstLine
	if node == nil { // JSON is YAML too, and that parser knows lines.
		var document yaml.Node
		if yaml.Unmarshal(o.JSON, &document) != nil || len(document.Content) == 0 {
			return o.Position
		}
		node = document.Content[0]
		firstLine = o.Line
	}
	at := o.Position
	for field != "" {
		var name *yaml.Node
		name, node, field = step(node, field)
		if name == nil {
			break
		}
		at.Line = firstLine + name.Line - 1
	}
	return at
}

// step follows the first part of a field. Keys may hold dots, so it tries each key against the field.
func step(node *yaml.Node, field string) (name, value *yaml.Node, rest string) {
	field = strings.TrimLeft(field, ".[")
	for i, child := range node.Content {
		key := strconv.Itoa(i)
		target := child
		if node.Kind == yaml.MappingNode {
			if i%2 == 1 {
				continue
			}
			key = child.Value
			target = node.Content[i+1]
		}
		if rest, found := strings.CutPrefix(field, key); found && key != "" && (rest == "" || strings.ContainsAny(rest[:1], ".[]")) {
			return child, target, strings.TrimPrefix(rest, "]")
		}
	}
	return nil, nil, ""
}
