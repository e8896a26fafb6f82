package manifest

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// converter writes YAML syntax trees as JSON, reading scalars as kubectl does.
// Working from the tree keeps the line numbers, which a library's YAML-to-JSON call would lose.
type converter struct {
	piece *Piece
	// budget is how much more it may visit and write; aliases are what could exhaust it.
	budget int
	depth  int
}

type member struct{ key, value *yaml.Node }

func (c *converter) problem(node *yaml.Node, message string) error {
	return Problem{Position: Position{File: c.piece.File, Line: c.piece.Line + node.Line - 1}, Message: message}
}

// enter resolves an alias and checks the limits. Unless it fails, the caller must lower depth again.
func (c *converter) enter(node *yaml.Node) (*yaml.Node, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if c.budget -= 1 + len(node.Value); c.budget < 0 {
		return nil, c.problem(node, fmt.Sprintf("aliases expand this document past the limit of %d times its size", maxAliasGrowth))
	}
	if c.depth++; c.depth > maxDepth {
		return nil, c.problem(node, fmt.Sprintf("an alias contains itself, or nesting passes the limit of %d levels", maxDepth))
	}
	return node, nil
}

func (c *converter) leave() { c.depth-- }

func (c *converter) appendObjects(objects []Object, node *yaml.Node, within *list) ([]Object, error) {
	node, err := c.enter(node)
	if err != nil {
		return nil, err
	}
	defer c.leave()
	switch {
	case node.Tag == "!!null":
		return objects, nil
	case node.Kind == yaml.ScalarNode:
		return nil, c.problem(node, notAnObject)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			if objects, err = c.appendObjects(objects, item, within); err != nil {
				return nil, err
			}
		}
		return objects, nil
	}
	members, err := c.members(node)
	if err != nil {
		return nil, err
	}
	header := TypeMeta{valueOf(members, "apiVersion").Value, valueOf(members, "kind").Value}
	if items := valueOf(members, "items"); items.Kind != 0 && header.mayBeList() {
		within = &list{}
		within.learn(header)
		return c.appendObjects(objects, items, within)
	}
	text, err := c.appendMapping(make([]byte, 0, 2048), members)
	at := Position{File: c.piece.File, Line: c.piece.Line + node.Line - 1}
	return append(objects, Object{Position: at, JSON: text, own: header, list: within, node: node, firstLine: c.piece.Line}), err
}

// valueOf is an empty node for a missing key.
func valueOf(members []member, key string) *yaml.Node {
	for _, m := range members {
		if m.key.Value == key && m.value.Alias != nil {
			return m.value.Alias
		} else if m.key.Value == key {
			return m.value
		}
	}
	return &yaml.Node{}
}

// members resolves merge keys. A key may be repeated only with the same value, as charts often do.
func (c *converter) members(node *yaml.Node) ([]member, error) {
	set := memberSet{list: make([]member, 0, len(node.Content)/2)}
	var merges []*yaml.Node
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, c.problem(key, Unrendered) // {{ x }} parses as a map whose key is a map.
		case key.Tag == "!!merge":
			merges = append(merges, value)
		default:
			if earlier := set.add(member{key, value}); earlier != nil && !c.equal(earlier, value) {
				return nil, c.problem(key, fmt.Sprintf("the key %q is given twice with different values (is a --- missing between two objects?)", key.Value))
			}
		}
	}
	for _, merged := range merges {
		if err := c.merge(&set, merged); err != nil {
			return nil, err
		}
	}
	return set.list, nil
}

func (c *converter) merge(into *memberSet, node *yaml.Node) error {
	node, err := c.enter(node)
	if err != nil {
		return err
	}
	defer c.leave()
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			if err := c.merge(into, item); err != nil {
				return err
			}
		}
		return nil
	case yaml.MappingNode:
		members, err := c.members(node)
		for _, m := range members {
			into.add(m)
		}
		c.budget -= len(members)
		return err
	default:
		return c.problem(node, "<< can merge only maps")
	}
}

func (c *converter) equal(a, b *yaml.Node) bool {
	textA, errA := c.appendValue(nil, a)
	textB, errB := c.appendValue(nil, b)
	return errA == nil && errB == nil && bytes.Equal(textA, textB)
}

// memberSet searches its list while that is short, as nearly all are.
type memberSet struct {
	list  []member
	index map[string]*yaml.Node
}

// add returns the earlier value if the key is taken.
func (s *memberSet) add(m member) *yaml.Node {
	const short = 32
	searched := s.list[:min(short, len(s.list))]
	if at := slices.IndexFunc(searched, func(other member) bool { return other.key.Value == m.key.Value }); at >= 0 {
		return s.list[at].value
	}
	if len(s.list) >= short {
		if earlier := s.index[m.key.Value]; earlier != nil {
			return earlier
		}
		if s.index == nil {
			s.index = map[string]*yaml.Node{}
		}
		s.index[m.key.Value] = m.value
	}
	s.list = append(s.list, m)
	return nil
}

func (c *converter) appendMapping(text []byte, members []member) (_ []byte, err error) {
	text = append(text, '{')
	for i, m := range members {
		if i > 0 {
			text = append(text, ',')
		}
		c.budget -= len(m.key.Value)
		if text, err = c.appendValue(append(appendString(text, m.key.Value), ':'), m.value); err != nil {
			return nil, err
		}
	}
	return append(text, '}'), nil
}

func (c *converter) appendValue(text []byte, node *yaml.Node) ([]byte, error) {
	node, err := c.enter(node)
	if err != nil {
		return nil, err
	}
	defer c.leave()
	switch node.Kind {
	case yaml.MappingNode:
		members, err := c.members(node)
		if err != nil {
			return nil, err
		}
		return c.appendMapping(text, members)
	case yaml.SequenceNode:
		text = append(text, '[')
		for i, item := range node.Content {
			if i > 0 {
				text = append(text, ',')
			}
			if text, err = c.appendValue(text, item); err != nil {
				return nil, err
			}
		}
		return append(text, ']'), nil
	default:
		return appendScalar(text, node), nil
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
