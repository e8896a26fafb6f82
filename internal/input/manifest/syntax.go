package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

var yamlErrorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// unknownAnchor is the parser's only message that quotes the input: an unquoted password, if that starts with a star. It has no line.
var unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)

const noAnchor = "a value that starts with * is an alias, and this one has no anchor; if it is text, put it in quotes"

// WithoutAlias takes the quoted input out of an error about YAML that another loader has parsed.
func WithoutAlias(err error) error {
	return errors.New(unknownAnchor.ReplaceAllLiteralString(err.Error(), noAnchor))
}

const notUTF8 = "this is not UTF-8 text; save it as UTF-8, or as UTF-16 with a byte order mark"

// commonMistakes are the usual causes of a syntax error, which the parser's own message hides. Each is looked for only after one.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile("(?m)^```"), "this is a Markdown code fence; remove it"},
	{regexp.MustCompile(`(?m)^[ -]*([\w./-]+:)?\x{a0}`), "this line has a no-break space, as text from a web page can; use plain spaces"},
	{regexp.MustCompile(`(?m)^ *\t\s*[\w"'-]`), "YAML is indented with spaces, not tabs"},
	{regexp.MustCompile(`(?m)^[ \t]*(//|/\*)`), "neither JSON nor YAML has comments of this kind"},
}

func (p Piece) yamlProblem(err error) Problem {
	lineAt := func(offset int) Position {
		return Position{p.File, p.Line + bytes.Count(p.text[:offset], []byte{'\n'})}
	}
	at := p.Position
	message := err.Error()
	if found := yamlErrorLine.FindStringSubmatch(message); found != nil {
		line, _ := strconv.Atoi(found[1])
		at.Line += max(0, line-1)
		message = message[len(found[0]):]
	}
	// The parser gives no line for these. UTF-16 without its mark can be valid UTF-8, but has zero bytes.
	if !utf8.Valid(p.text) || bytes.ContainsRune(p.text, 0) {
		return Problem{Position: lineAt(bytes.IndexAny(p.text, "\x00\ufffd")), Message: notUTF8}
	}
	if offset := bytes.Index(p.text, []byte("{{")); offset >= 0 && unrendered.Match(p.text[offset:]) {
		return Problem{Position: lineAt(offset), Message: Unrendered}
	}
	if found := unknownAnchor.FindStringSubmatch(message); found != nil {
		return p.aliasProblem(found[1])
	}
	for _, mistake := range commonMistakes {
		// Only a match near the error can be its cause: one far before it was parsed as part of a string.
		for _, found := range mistake.pattern.FindAllIndex(p.text, 100) {
			if where := lineAt(found[0]); where.Line >= at.Line-2 && where.Line <= at.Line+2 {
				return Problem{Position: where, Message: "invalid YAML: " + mistake.cause}
			}
		}
	}
	return Problem{Position: at, Message: "invalid YAML: " + message}
}

// keyAndAlias matches an alias, and its key if it has one.
var keyAndAlias = regexp.MustCompile(`(?:([\w./-]+): +|^|[\s\[{,])\*([\w-]+)`)

// aliasProblem finds the line and the key of an alias that has no anchor.
func (p Piece) aliasProblem(name string) Problem {
	problem := Problem{Position: p.Position, Message: "invalid YAML: " + noAnchor}
	for i, line := range strings.Split(string(p.text), "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, found := range keyAndAlias.FindAllStringSubmatch(line, -1) {
			if found[2] == name {
				problem.Line += i
				problem.Field = found[1]
				return problem
			}
		}
	}
	return problem
}

var unrendered = regexp.MustCompile(`^\{?\{[-\s]*[.$a-z/][^\n]*\}\}`)

// Unrendered is the message for a Helm chart's template, or the like, that was given in place of its output.
const Unrendered = "this is a template with an unrendered {{ }}; render it first, for example with helm template"

var trailingComma = regexp.MustCompile(`^,\s*[]}]`)

// quotedInput is the character or the escape that the JSON parser stopped at, which may be part of a password.
var quotedInput = regexp.MustCompile(`^(invalid (?:character|escape sequence|surrogate pair)) (?:'.+?'|.*["\x60])`)

// SyntaxCause says what is wrong with some JSON, without quoting it.
func SyntaxCause(err *jsontext.SyntacticError) string {
	return quotedInput.ReplaceAllString(err.Err.Error(), "$1")
}

// jsonProblem looks for the cause in the text from the error on.
func jsonProblem(at Position, rest []byte, err *jsontext.SyntacticError) Problem {
	switch {
	case unrendered.Match(rest):
		return Problem{Position: at, Message: Unrendered}
	case trailingComma.Match(rest):
		return Problem{Position: at, Message: "invalid JSON: there must be no comma after the last item"}
	}
	return Problem{Position: at, Message: "invalid JSON: " + SyntaxCause(err)}
}

var (
	toolError = regexp.MustCompile(
		`^(Error from server|[Ee]rror: \S+ \S|The connection to the server |Unable to connect to the server|No resources found|[EF]\d{4} \d\d:)`)
	described = regexp.MustCompile(`^Name:( {3,}|\t+)\S`)
	tabulated = regexp.MustCompile(`^NAME(SPACE)? {3,}[A-Z]`)
)

// toolOutput names a line that kubectl or helm printed in the place of objects. Some of them are valid YAML, and would pass for a key.
func toolOutput(line []byte) string {
	switch {
	case len(line) == 0 || strings.IndexByte("EeTUNF", line[0]) < 0:
		return ""
	case described.Match(line):
		return "this is the output of kubectl describe, which cannot be read; use kubectl get nodes,pods -A -o yaml"
	case tabulated.Match(line):
		return "this is not a Kubernetes object but a table of kubectl get; add -o yaml"
	case toolError.Match(line):
		return fmt.Sprintf("the command that wrote this failed; make it work, and use its -o yaml or -o json output. It said: %.300s", bytes.TrimSpace(line))
	}
	return ""
}
