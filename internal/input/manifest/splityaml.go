package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

// yamlDocument gathers one document by lines. It needs no parser: "---" and the
// dashes of a top-level list can be told from their column.
type yamlDocument struct {
	*splitter
	text []byte
	line int

	// itemsAt is the offset and itemsLine the line of the first item still in text; dash is how each one starts.
	itemsAt, itemsLine int
	dash               []byte
	inItems            bool
	// list is set once some items have been emitted. whole is set once no more will be.
	list  *list
	whole bool
}

func (s *splitter) splitYAML(text *bufio.Reader, number int) error {
	document := &yamlDocument{splitter: s, line: number}
	for atStart := true; ; {
		line, err := text.ReadSlice('\n')
		if atStart {
			line = bytes.TrimPrefix(line, []byte("\ufeff")) // Files that were joined keep their marks.
			if isMarker(line, "---") || isMarker(line, "...") {
				if err := document.finish(); err != nil {
					return err
				}
				document = &yamlDocument{splitter: s, line: number}
				line = line[3:]
			} else if bytes.HasPrefix(line, []byte("%YAML")) || bytes.HasPrefix(line, []byte("Cluster info dumped to ")) {
				line = []byte{'\n'}
			} else if message := toolOutput(line); message != "" {
				return Problem{Position: s.at(number), Message: message}
			} else if err := document.startLine(line, number); err != nil {
				return err
			}
		}
		document.text = append(document.text, line...)
		if len(document.text) > s.limit {
			return s.tooLarge(document.line)
		}
		atStart = err == nil
		switch {
		case atStart:
			number++
		case errors.Is(err, io.EOF):
			return document.finish()
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

func isMarker(line []byte, marker string) bool {
	return len(line) >= len(marker) && string(line[:len(marker)]) == marker && (len(line) == len(marker) || line[len(marker)] <= ' ')
}

// startLine cuts off the items gathered so far, if there are enough and this line starts another.
func (d *yamlDocument) startLine(line []byte, number int) error {
	if !d.inItems {
		d.inItems = !d.whole && d.dash == nil && isMarker(line, "items:") && len(bytes.TrimSpace(line)) == len("items:")
		return nil
	}
	if len(line) == 0 || line[0] > ' ' && line[0] != '#' && !isMarker(line, "-") {
		d.inItems = false
		return nil
	}
	if d.dash == nil {
		if content := bytes.TrimLeft(line, " "); isMarker(content, "-") {
			d.dash = bytes.Clone(line[:len(line)-len(content)+1])
			d.itemsAt = len(d.text)
			d.itemsLine = number
		}
		return nil
	}
	if len(d.text)-d.itemsAt < d.pieceBytes || !isMarker(line, string(d.dash)) {
		return nil
	}
	if d.list == nil && !d.seemsList() || hasAnchor(d.text) { // Later items may refer to an anchor, so they stay together.
		d.whole = true
		d.inItems = false
		return nil
	}
	return d.cutItems(number)
}

// seemsList goes by the kind, or by the items where the kind is yet to come.
func (d *yamlDocument) seemsList() bool {
	header := yamlHeader(d.text[:d.itemsAt])
	return header.isList() || header.Kind == "" && bytes.Contains(d.text[d.itemsAt:], []byte("metadata:"))
}

func (d *yamlDocument) cutItems(nextLine int) error {
	if d.list == nil {
		d.list = newList(yamlHeader(d.text[:d.itemsAt]))
	}
	piece := Piece{Position: d.at(d.itemsLine), text: bytes.Clone(d.text[d.itemsAt:]), isYAML: true, list: d.list}
	// The head stays, and the document's first line moves so that the rest keeps its numbers.
	d.text = d.text[:d.itemsAt]
	d.line += nextLine - d.itemsLine
	d.itemsLine = nextLine
	return d.emit(piece)
}

func (d *yamlDocument) finish() error {
	if d.list != nil {
		header := yamlHeader(d.text)
		d.list.header.Store(&header)
		if !header.mayBeList() {
			return d.lateKind(d.line, header)
		}
	}
	if len(bytes.TrimSpace(d.text)) == 0 {
		return nil
	}
	return d.emit(Piece{Position: d.at(d.line), text: d.text, isYAML: true})
}

// yamlHeader is empty if the text does not parse; the piece that holds it will say why.
func yamlHeader(text []byte) (header TypeMeta) {
	_ = yaml.Unmarshal(text, &header)
	return header
}

func hasAnchor(text []byte) bool {
	if !bytes.Contains(text, []byte(": &")) && !bytes.Contains(text, []byte("- &")) {
		return false
	}
	var anchored func(*yaml.Node) bool
	anchored = func(node *yaml.Node) bool { return node.Anchor != "" || slices.ContainsFunc(node.Content, anchored) }
	var root yaml.Node
	return yaml.Unmarshal(text, &root) == nil && anchored(&root)
}
