package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// TypeMeta is an object's type. Either field may be missing.
type TypeMeta struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
}

func (t TypeMeta) isList() bool { return strings.HasSuffix(t.Kind, "List") }

// mayBeList also holds for a List that was cut within its last line.
func (t TypeMeta) mayBeList() bool { return t.isList() || isStartOf("List", t.Kind) }

func isStartOf(word, text string) bool { return strings.HasPrefix(word, text) }

// readMember reads one member's value, and keeps it if it is part of the type.
func (t *TypeMeta) readMember(name string, decoder *jsontext.Decoder) error {
	if name != "kind" && name != "apiVersion" || decoder.PeekKind() != '"' {
		return decoder.SkipValue()
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if name == "kind" {
		t.Kind = token.String()
	} else {
		t.APIVersion = token.String()
	}
	return nil
}

// list holds a list's type. That may be set while its items are being parsed, since kubectl prints the kind last.
type list struct{ header atomic.Pointer[TypeMeta] }

func newList(header TypeMeta) *list {
	l := &list{}
	l.header.Store(&header)
	return l
}

// Object is one object, as JSON whatever it was written in.
type Object struct {
	Position
	JSON []byte
	own  TypeMeta
	list *list
	// node is the YAML that it came from, if any; its lines count from firstLine.
	node      *yaml.Node
	firstLine int
}

// NewObject is for a text that no source holds.
func NewObject(at Position, t TypeMeta, text []byte) *Object {
	return &Object{Position: at, JSON: text, own: t}
}

// Type takes what the object leaves out from its typed list. That is certain only once its source has been split to the end.
func (o *Object) Type() TypeMeta {
	if o.list == nil || o.own.Kind != "" && o.own.APIVersion != "" {
		return o.own
	}
	header := o.list.header.Load()
	if kind := strings.TrimSuffix(header.Kind, "List"); kind != "" {
		return TypeMeta{cmp.Or(o.own.APIVersion, header.APIVersion), cmp.Or(o.own.Kind, kind)}
	}
	return o.own
}

// Detach lets an object outlive its piece. It forgets the lines of its YAML.
func (o *Object) Detach() {
	o.JSON = bytes.Clone(o.JSON)
	o.node = nil
}

// Contents is what a piece holds.
type Contents struct {
	Objects []Object
	// HasList is set where a list ends, even an empty one.
	HasList bool
	// ListKinds are those of the lists that end.
	ListKinds []string
	// CutShort says why the source seems to end early, if it does.
	CutShort string
}

func (c *Contents) noteList(header TypeMeta) {
	c.HasList = true
	c.ListKinds = append(c.ListKinds, header.Kind)
	if !header.isList() {
		c.CutShort = "a List has no kind, which kubectl prints last, so it may be cut short"
	}
}

// Parse returns the piece's objects, with any lists opened, and notes those lists.
// It may write the objects over those in spare.
func (p Piece) Parse(spare []Object) (contents Contents, err error) {
	switch {
	case p.known != nil:
		contents = *p.known
	case p.isYAML:
		contents.Objects, err = p.parseYAML(&contents)
	default:
		contents.Objects, err = p.appendJSON(spare[:0], p.text, p.list, &contents)
	}
	return contents, err
}

func (p Piece) parseYAML(contents *Contents) (objects []Object, _ error) {
	converter := converter{piece: &p, contents: contents, budget: 1<<20 + min(maxAliasGrowth*len(p.text), 2*maxObjectBytes)}
	for decoder := yaml.NewDecoder(bytes.NewReader(p.text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, p.yamlProblem(err)
		}
		if err := catch(func() { objects = converter.appendObjects(objects, document.Content[0], p.list) }); err != nil {
			return nil, err
		}
	}
}

func (p Piece) appendJSON(objects []Object, text jsontext.Value, within *list, contents *Contents) ([]Object, error) {
	if text.Kind() == 'n' {
		return objects, nil
	}
	if text.Kind() != '{' {
		return nil, Problem{Position: p.Position, Message: notAnObject}
	}
	header := jsonHeader(text)
	object := Object{Position: p.Position, JSON: text, own: header, list: within}
	if !header.isList() {
		return append(objects, object), nil
	}
	var nested struct {
		Spec  jsontext.Value   `json:"spec"`
		Items []jsontext.Value `json:"items"`
	}
	if err := json.Unmarshal(text, &nested); err != nil {
		problem := Problem{Position: p.Position, Object: header.Kind, Field: "items", Message: "cannot be read as a list of objects"}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			problem.Message += ": " + SyntaxCause(syntax)
		}
		return nil, problem
	}
	if nested.Items == nil && nested.Spec != nil { // Only its kind sounds like a list, as a PriceList's does.
		return append(objects, object), nil
	}
	within = newList(header)
	contents.noteList(header)
	for _, item := range nested.Items {
		var err error
		objects, err = p.appendJSON(objects, item, within, contents)
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

const notAnObject = "this is not a Kubernetes object: expected fields such as apiVersion and kind"

// headerReader is kept for the next object, since making a decoder costs more than reading two fields.
type headerReader struct {
	text    bytes.Buffer
	decoder jsontext.Decoder
}

var headerReaders = sync.Pool{New: func() any { return &headerReader{} }}

// jsonHeader stops as soon as it has both fields, which mostly come first.
func jsonHeader(text []byte) (header TypeMeta) {
	r := headerReaders.Get().(*headerReader)
	defer headerReaders.Put(r)
	r.text = *bytes.NewBuffer(text)
	decoder := &r.decoder
	decoder.Reset(&r.text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() == '"' && (header.Kind == "" || header.APIVersion == "") {
		var name jsontext.Token
		name, err = decoder.ReadToken()
		if err == nil {
			err = header.readMember(name.String(), decoder)
		}
	}
	return header
}
