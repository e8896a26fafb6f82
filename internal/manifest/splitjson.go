package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonStream is a decoder that can tell lines, by keeping the text since the last mark.
type jsonStream struct {
	*jsontext.Decoder
	source io.Reader
	kept   bytes.Buffer
	// offset and line are where kept starts.
	offset int64
	line   int
}

func (j *jsonStream) Read(p []byte) (int, error) {
	if j.kept.Len() > MaxObjectBytes {
		return 0, errTooLarge
	}
	n, err := j.source.Read(p)
	j.kept.Write(p[:n])
	return n, err
}

// mark forgets the text before an offset, and returns the line there.
func (j *jsonStream) mark(offset int64) int {
	passed := j.kept.Next(int(max(0, offset-j.offset)))
	j.offset, j.line = j.offset+int64(len(passed)), j.line+bytes.Count(passed, []byte{'\n'})
	return j.line
}

// splitJSON reads values in a row. What follows them that is not JSON, such as "---", is YAML.
func (s *splitter) splitJSON(text io.Reader) error {
	j := &jsonStream{source: text, line: 1}
	// Duplicates are found later, when the object that has them can be named.
	j.Decoder = jsontext.NewDecoder(j, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		var err error
		switch j.mark(j.InputOffset()); j.PeekKind() {
		case '[':
			err = s.splitArray(j, nil)
		case '{':
			err = s.splitObject(j)
		default:
			return s.splitYAML(bufio.NewReader(io.MultiReader(&j.kept, text)), j.line)
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return syntaxProblem(s.at(j.mark(syntax.ByteOffset)), j.kept.Bytes(), "invalid JSON: "+syntax.Err.Error())
		}
		if errors.Is(err, errTooLarge) {
			return Problem{Position: s.at(j.line), Message: errTooLarge.Error()}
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
	return Piece{Position: s.at(j.mark(j.InputOffset() - int64(len(value)))), text: value.Clone(), list: of}, nil
}

// splitObject streams a list's items as they come: kubectl prints the kind only after them.
func (s *splitter) splitObject(j *jsonStream) error {
	if _, err := j.ReadToken(); err != nil {
		return err
	}
	line, isList := j.mark(j.InputOffset()-1), false
	var header TypeMeta
	within := &list{}
	for j.PeekKind() != '}' {
		token, err := j.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		if name == "items" && j.PeekKind() == '[' && header.mayBeList() {
			isList = true
			within.learn(header)
			err = s.splitArray(j, within)
		} else if header == (TypeMeta{}) && isSnapshotMember(name, j.PeekKind()) {
			isList, err = true, s.splitSnapshotMember(j, name)
		} else {
			err = header.readMember(name, j.Decoder)
		}
		if err != nil {
			return err
		}
	}
	if _, err := j.ReadToken(); err != nil {
		return err
	}
	if isList {
		within.learn(header)
		return nil
	}
	return s.emit(Piece{Position: s.at(line), text: bytes.Clone(j.kept.Bytes()[:j.InputOffset()-j.offset])})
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
