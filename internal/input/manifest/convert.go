package manifest

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// converter writes YAML syntax trees as JSON, reading scalars as kubectl does.
// No library's conversion does that and keeps the lines, the limit on aliases and the rule for repeated keys.
type converter struct {
	piece    *Piece
	contents *Contents
	// budget is how much more it may visit and write; only aliases can exhaust it.
	budget int
	depth  int
}

type member struct{ key, value *yaml.Node }

func (c *converter) at(node *yaml.Node) Position {
	return Position{c.piece.File, c.piece.Line + node.Line - 1}
}

// fail unwinds the recursion as far as catch.
func (c *converter) fail(node *yaml.Node, format string, args ...any) {
	panic(Problem{Position: c.at(node), Message: fmt.Sprintf(format, args...)})
}

func catch(convert func()) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case Problem:
			err = caught
		default:
			panic(caught)
		}
	}()
	convert()
	return nil
}

func resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// enter resolves an alias and checks the limits. The caller must call leave.
func (c *converter) enter(node *yaml.Node) *yaml.Node {
	node = resolve(node)
	c.budget -= 1 + len(node.Value)
	if c.budget < 0 {
		c.fail(node, "aliases expand this document past the limit of %d times its size", maxAliasGrowth)
	}
	c.depth++
	if c.depth > maxDepth {
		c.fail(node, "an alias contains itself, or nesting passes the limit of %d levels", maxDepth)
	}
	return node
}

func (c *converter) leave() { c.depth-- }

func (c *converter) appendObjects(objects []Object, node *yaml.Node, within *list) []Object {
	node = c.enter(node)
	defer c.leave()
	switch {
	case node.Tag == "!!null":
		return objects
	case node.Kind == yaml.ScalarNode:
		c.fail(node, notAnObject)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			objects = c.appendObjects(objects, item, within)
		}
		return objects
	}
	members := c.members(node)
	header := TypeMeta{valueOf(members, "apiVersion").Value, valueOf(members, "kind").Value}
	if items := valueOf(members, "items"); items.Kind != 0 && header.mayBeList() {
		c.contents.noteList(header)
		return c.appendObjects(objects, items, newList(header))
	}
	text := c.appendMapping(make([]byte, 0, 2048), members)
	return append(objects, Object{Position: c.at(node), JSON: text, own: header, list: within, node: node, firstLine: c.piece.Line})
}

// valueOf is an empty node for a missing key.
func valueOf(members []member, key string) *yaml.Node {
	for _, m := range members {
		if m.key.Value == key {
			return resolve(m.value)
		}
	}
	return &yaml.Node{}
}

// members resolves merge keys. A key may be repeated only with the same value, as charts often do.
func (c *converter) members(node *yaml.Node) []member {
	members := make([]member, 0, len(node.Content)/2)
	seen := map[string]*yaml.Node{}
	var merges []*yaml.Node
	for i := 0; i < len(node.Content); i += 2 {
		key := resolve(node.Content[i])
		value := node.Content[i+1]
		switch {
		case key.Kind != yaml.ScalarNode:
			c.fail(key, Unrendered) // {{ x }} parses as a map whose key is a map.
		case key.Tag == "!!merge":
			merges = append(merges, value)
		case seen[key.Value] == nil:
			members = append(members, member{key, value})
			seen[key.Value] = value
		case !c.equal(seen[key.Value], value):
			c.fail(key, "the key %q is given twice with different values (is a --- missing between two objects?)", key.Value)
		}
	}
	for _, m := range c.appendMerged(nil, merges) {
		if seen[m.key.Value] == nil {
			members = append(members, m)
			seen[m.key.Value] = m.value
		}
	}
	return members
}

func (c *converter) appendMerged(merged []member, nodes []*yaml.Node) []member {
	for _, node := range nodes {
		node = c.enter(node)
		switch node.Kind {
		case yaml.SequenceNode:
			merged = c.appendMerged(merged, node.Content)
		case yaml.MappingNode:
			members := c.members(node)
			merged = append(merged, members...)
			c.budget -= len(members)
		default:
			c.fail(node, "<< can merge only maps")
		}
		c.leave()
	}
	return merged
}

func (c *converter) equal(a, b *yaml.Node) (same bool) {
	err := catch(func() { same = bytes.Equal(c.appendValue(nil, a), c.appendValue(nil, b)) })
	return err == nil && same
}

func (c *converter) appendMapping(text []byte, members []member) []byte {
	text = append(text, '{')
	for _, m := range members {
		c.budget -= len(m.key.Value)
		text = appendString(text, m.key.Value)
		text = append(text, ':')
		text = c.appendValue(text, m.value)
		text = append(text, ',')
	}
	return append(bytes.TrimSuffix(text, []byte(",")), '}')
}

func (c *converter) appendValue(text []byte, node *yaml.Node) []byte {
	node = c.enter(node)
	defer c.leave()
	switch node.Kind {
	case yaml.MappingNode:
		return c.appendMapping(text, c.members(node))
	case yaml.SequenceNode:
		text = append(text, '[')
		for _, item := range node.Content {
			text = c.appendValue(text, item)
			text = append(text, ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), ']')
	default:
		return appendScalar(text, node)
	}
}

func appendScalar(text []byte, node *yaml.Node) []byte {
	switch node.Tag {
	case "!!null":
		return append(text, "null"...)
	case "!!int", "!!float", "!!bool":
		if jsontext.Value(node.Value).IsValid() {
			return append(text, node.Value...)
		}
		var value any
		if node.Decode(&value) == nil {
			if encoded, err := json.Marshal(value); err == nil {
				return append(text, encoded...)
			}
		}
	case "!!str":
		if node.Style != 0 {
			break
		}
		switch node.Value { // kubectl reads YAML 1.1.
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return append(text, "true"...)
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return append(text, "false"...)
		}
	}
	return appendString(text, node.Value)
}

func appendString(text []byte, s string) []byte {
	text, _ = jsontext.AppendQuote(text, s) // The YAML parser has refused invalid UTF-8.
	return text
}
