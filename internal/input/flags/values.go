package flags

import (
	"strconv"

	"github.com/spf13/pflag"
)

// parsed is a flag with a syntax of its own. It remembers what it was given, for Given.
type parsed struct {
	parse    func(string) error
	standard string
	given    []string
}

func (p *parsed) Type() string       { return "string" }
func (p *parsed) String() string     { return p.standard }
func (p *parsed) GetSlice() []string { return p.given }

func (p *parsed) Set(text string) error {
	p.given = append(p.given, text)
	return p.parse(text)
}

// negation is a flag that is true by default, over an option that is false by default.
type negation struct{ disabled *bool }

func negated(set *pflag.FlagSet, name, usage string, disabled *bool) {
	set.VarPF(&negation{disabled}, name, "", usage).NoOptDefVal = "true"
}

func (n *negation) Type() string   { return "bool" }
func (n *negation) String() string { return strconv.FormatBool(!*n.disabled) }

func (n *negation) Set(text string) error {
	enabled, err := strconv.ParseBool(text)
	*n.disabled = !enabled
	return err
}

// optionalBool is a flag whose default depends on the input, so it stays nil until it is given.
type optionalBool struct{ value **bool }

func optional(set *pflag.FlagSet, name, usage string, target **bool) {
	set.VarPF(&optionalBool{target}, name, "", usage).NoOptDefVal = "true"
}

func (o *optionalBool) Type() string   { return "bool" }
func (o *optionalBool) String() string { return strconv.FormatBool(*o.value != nil && **o.value) }

func (o *optionalBool) Set(text string) error {
	enabled, err := strconv.ParseBool(text)
	*o.value = &enabled
	return err
}
