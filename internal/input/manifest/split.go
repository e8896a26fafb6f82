// Package manifest cuts streams of YAML and JSON into Kubernetes objects. It
// knows lists and documents, but no kinds. It never holds a whole large list in
// memory, and leaves the costly parsing to Piece.Parse, which can run in parallel.
package manifest

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on what one object may be.
const (
	maxObjectBytes = 64 << 20
	maxDepth       = 10_000 // The same as both parsers' own.
	// Aliases may expand a YAML document to this many times its size, and a megabyte more.
	maxAliasGrowth = 100
)

var errTooLarge = errors.New("one object is larger than the limit")

// Piece is a stretch of a source that holds whole objects.
type Piece struct {
	Position
	text   []byte
	isYAML bool
	list   *list
	// known stands in for the text, where a piece only marks the end of a JSON list or of a dump.
	known *Contents
	// buffer holds the text, if that may be recycled.
	buffer *[]byte
}

// buffers spare the collector the text of a dump, which is many times the size of what is kept of it.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Recycle lets a later piece overwrite this one's text, and so the JSON of its objects.
func (p Piece) Recycle() {
	if p.buffer != nil {
		buffers.Put(p.buffer)
	}
}

// Size is the piece's length in bytes.
func (p Piece) Size() int { return len(p.text) }

// A template may make any object, and UTF-16 without its mark hides every word.
var manifestSign = regexp.MustCompile(`apiVersion|(?m)^kind:|\{\{|\x00`)

// MayBeManifest reports whether a piece that does not parse may have been meant for Kubernetes, even if it ends within its first word.
func (p Piece) MayBeManifest() bool {
	return p.list != nil || manifestSign.Match(p.text) || isStartOf("apiVersion", string(bytes.Trim(p.text, "{ \r\n")))
}

// Split calls emit for each piece of a source, in order, until emit fails.
func Split(source Source, emit func(Piece) error) error {
	return splitUpTo(maxObjectBytes, source, emit)
}

func splitUpTo(limit int, source Source, emit func(Piece) error) error {
	file, err := source.Open()
	if err != nil {
		return fileProblem(source.Name, err)
	}
	defer func() { _ = file.Close() }()
	text, err := textOf(file)
	if err != nil {
		return fileProblem(source.Name, err)
	}
	var emitErr error
	s := &splitter{name: source.Name, limit: limit, pieceBytes: 128 << 10, emit: func(piece Piece) error {
		emitErr = emit(piece)
		return emitErr
	}}
	if head, _ := text.Peek(512); startsAsJSON.Match(head) {
		err = s.splitJSON(text)
	} else {
		err = s.splitYAML(text, 1)
	}
	if err == nil || emitErr != nil {
		return emitErr
	}
	return fileProblem(source.Name, err)
}

// YAML in flow style starts with a bracket too, but seldom quotes its keys.
var startsAsJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)

type splitter struct {
	name string
	// limit is the most bytes in one object.
	limit int
	// A YAML list's items are cut into pieces of about pieceBytes, so that its syntax tree never exists whole.
	pieceBytes int
	emit       func(Piece) error
}

func (s *splitter) at(line int) Position { return Position{File: s.name, Line: line} }

func (s *splitter) tooLarge(line int) Problem {
	return Problem{Position: s.at(line), Message: fmt.Sprintf("%v of %d MiB", errTooLarge, s.limit>>20)}
}

// lateKind is for an object whose items were emitted as a list's before its kind came.
func (s *splitter) lateKind(line int, header TypeMeta) Problem {
	return Problem{Position: s.at(line), Object: header.Kind, Field: "items", Message: "this is not a list, but reads as one; write its kind before its items"}
}

// textOf undoes gzip, a byte order mark and UTF-16.
func textOf(file io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReaderSize(file, 1<<16)
	file = raw
	if magic, _ := raw.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		var err error
		file, err = gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
	}
	return bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 1<<16), nil
}
