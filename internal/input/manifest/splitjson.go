package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonStream is a decoder that can tell lines, by keeping the text since the last mark.
type jsonStream struct {
	*jsontext.Decoder
	source io.Reader
	limit  int
	kept   bytes.Buffer
	// offset and line are where kept starts.
	offset int64
	line   int
}

func (j *jsonStream) Read(p []byte) (int, error) {
	if j.kept.Len() > j.limit {
		return 0, errTooLarge
	}
	n, err := j.source.Read(p)
	j.kept.Write(p[:n])
	return n, err
}

// mark forgets the text before an offset, and returns the line there.
func (j *jsonStream) mark(offset int64) int {
	passed := j.kept.Next(int(max(0, offset-j.offset)))
	j.offset += int64(len(passed))
	j.line += bytes.Count(passed, []byte{'\n'})
	return j.line
}

// splitJSON reads values in a row, and passes over the logs that kubectl cluster-info dump prints
// between them. Anything else that follows, such as "---", is YAML.
func (s *splitter) splitJSON(text *bufio.Reader) error {
	// What a decoder has read ahead is put back here, or each log would add a layer of readers.
	ahead := &bytes.Buffer{}
	for line := 1; ; {
		j := &jsonStream{limit: s.limit, source: io.MultiReader(ahead, text), line: line}
		if err := s.splitValues(j); err != nil {
			return err
		}
		rest := bufio.NewReader(io.MultiReader(&j.kept, ahead, text))
		skipped, err := skipLogs(rest)
		line = j.line + skipped
		if errors.Is(err, io.EOF) {
			return s.emit(Piece{Position: s.at(line), known: &Contents{CutShort: "this cluster-info dump ends within a log, so it is cut short"}})
		} else if err != nil {
			return err
		}
		if head, _ := rest.Peek(512); skipped == 0 || !startsAsJSON.Match(head) {
			return s.splitYAML(rest, line)
		}
		buffered, _ := rest.Peek(rest.Buffered())
		ahead = bytes.NewBuffer(slices.Concat(buffered, j.kept.Bytes(), ahead.Bytes()))
	}
}

var logsStart = regexp.MustCompile(`^\s*==== START logs for `)

// skipLogs returns io.EOF if a log has no end.
func skipLogs(text *bufio.Reader) (lines int, err error) {
	for inLogs := false; ; {
		if head, _ := text.Peek(64); !inLogs && !logsStart.Match(head) {
			return lines, nil
		}
		line, err := text.ReadSlice('\n')
		lines += bytes.Count(line, []byte{'\n'})
		inLogs = !bytes.Contains(line, []byte("==== END logs for "))
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) && (inLogs || !errors.Is(err, io.EOF)) {
			return lines, err
		}
	}
}

// splitValues stops before the first thing that is neither an object nor an array.
func (s *splitter) splitValues(j *jsonStream) error {
	// Duplicates are found later, when the object that has them can be named.
	j.Decoder = jsontext.NewDecoder(j, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		var err error
		j.mark(j.InputOffset())
		switch j.PeekKind() {
		case '[':
			err = s.splitArray(j, nil)
		case '{':
			err = s.splitObject(j)
		default:
			return nil
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return jsonProblem(s.at(j.mark(syntax.ByteOffset)), j.kept.Bytes(), syntax)
		}
		if errors.Is(err, errTooLarge) {
			return s.tooLarge(j.line)
		}
		if err != nil {
			return err
		}
	}
}

func (s *splitter) splitArray(j *jsonStream, of *list) error {
	return inBrackets(j.Decoder, ']', func() error { return s.emitNext(j, of) })
}

func (s *splitter) emitNext(j *jsonStream, of *list) error {
	piece, err := s.nextPiece(j, of)
	if err != nil {
		return err
	}
	return s.emit(piece)
}

func (s *splitter) nextPiece(j *jsonStream, of *list) (Piece, error) {
	value, err := j.ReadValue()
	if err != nil {
		return Piece{}, err
	}
	line := j.mark(j.InputOffset() - int64(len(value)))
	buffer := buffers.Get().(*[]byte)
	*buffer = append((*buffer)[:0], value...)
	return Piece{Position: s.at(line), text: *buffer, buffer: buffer, list: of}, nil
}

// splitObject streams a list's items as they come: kubectl prints the kind only after them.
func (s *splitter) splitObject(j *jsonStream) error {
	line := j.mark(j.offset + int64(bytes.IndexByte(j.kept.Bytes(), '{')))
	var header TypeMeta
	within := &list{}
	isList := false
	isSnapshot := false
	err := eachMember(j.Decoder, func(name string) error {
		switch {
		case name == "items" && j.PeekKind() == '[' && header.mayBeList():
			isList = true
			within.header.Store(new(header))
			return s.splitArray(j, within)
		case header == (TypeMeta{}) && isSnapshotMember(name, j.PeekKind()):
			isSnapshot = true
			return s.splitSnapshotMember(j, name)
		}
		return header.readMember(name, j.Decoder)
	})
	within.header.Store(&header)
	switch {
	case err != nil || isSnapshot:
		return err
	case isList && !header.mayBeList():
		return s.lateKind(line, header)
	case isList:
		end := &Contents{}
		end.noteList(header)
		return s.emit(Piece{Position: s.at(line), known: end})
	}
	return s.emit(Piece{Position: s.at(line), text: bytes.Clone(j.kept.Bytes()[:j.InputOffset()-j.offset])})
}

// eachMember reads an object. visit must read the member's value.
func eachMember(decoder *jsontext.Decoder, visit func(name string) error) error {
	return inBrackets(decoder, '}', func() error {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		return visit(name.String())
	})
}

// inBrackets reads an opening bracket, calls step until the closing one comes, and reads that.
func inBrackets(decoder *jsontext.Decoder, closing jsontext.Kind, step func() error) error {
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != closing {
		err = step()
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}
