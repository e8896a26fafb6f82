package flags

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// Arg is one flag with its value.
type Arg struct{ Name, Value string }

func (a Arg) String() string { return "--" + a.Name + "=" + a.Value }

// Given lists what was set in a flag set from New.
func Given(set *pflag.FlagSet) []Arg {
	var args []Arg
	set.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			return
		}
		values := []string{flag.Value.String()}
		if repeated, ok := flag.Value.(interface{ GetSlice() []string }); ok {
			values = repeated.GetSlice()
		}
		for _, value := range values {
			args = append(args, Arg{flag.Name, value})
		}
	})
	return args
}

// Scan reads an autoscaler's command line. It keeps the flags that we simulate,
// and warns of those that matter and that we do not.
func Scan(words []string) ([]Arg, diag.List, error) {
	args, diagnostics, errs := scan(words)
	return args, diagnostics, errors.Join(errs...)
}

func scan(words []string) (args []Arg, diagnostics diag.List, errs []error) {
	count := len(words)
	for set := New(); len(words) > 0; {
		word := strings.TrimSpace(words[0])
		words = words[1:]
		if !strings.HasPrefix(word, "-") {
			errs = append(errs, fmt.Errorf("word %d is not a flag; if it belongs to the one before, put quotes around both, since a comma splits a YAML list",
				count-len(words))) // The word may be a secret.
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !hasValue {
			name, value, hasValue = strings.Cut(name, " ")
		}
		name = string(Normalize(nil, name))
		if name == "namespace" { // On our command line, people would take that for kubectl's.
			name = namespaceFlag
		}
		flag := set.Lookup(name)
		if takesValue := flag != nil && flag.NoOptDefVal == ""; !hasValue && len(words) > 0 && (takesValue || flag == nil && !strings.HasPrefix(words[0], "-")) {
			value = words[0]
			words = words[1:]
		} else if !hasValue && takesValue {
			errs = append(errs, fmt.Errorf("--%s needs a value", name))
			continue
		} else if !hasValue {
			value = "true"
		}
		if flag == nil {
			diagnostics.Add(diagnoseUnknownFlag(name, value)...)
		} else if err := set.Set(name, value); err != nil {
			errs = append(errs, err)
		} else {
			args = append(args, Arg{name, value})
		}
	}
	return args, diagnostics, errs
}

// Overlay lets a flag in top replace all its values in bottom.
func Overlay(bottom, top []Arg) []Arg {
	replaced := func(arg Arg) bool {
		return slices.ContainsFunc(top, func(other Arg) bool { return other.Name == arg.Name })
	}
	return append(slices.DeleteFunc(slices.Clone(bottom), replaced), top...)
}

// Parse turns arguments into settings.
func Parse(args []Arg) (settings *Settings, diagnostics diag.List, err error) {
	settings = &Settings{}
	set := settings.define()
	for _, arg := range args {
		if err := set.Set(arg.Name, arg.Value); err != nil {
			return nil, nil, err
		}
	}
	o := &settings.Options
	if slices.Contains(o.Expanders, "grpc") {
		o.Expanders = slices.DeleteFunc(o.Expanders, func(name string) bool { return name == "grpc" })
		diagnostics.Add(diag.UnknownChoice.New(diag.Flag("expander"), "the grpc expander is not simulated; the rest of the chain decides"))
	}
	if slices.ContainsFunc(needTime, set.Changed) && !set.Changed("until-stable") {
		o.UntilStable = true
	}
	readOlderScaleDownFlags(set, &o.ScaleDown, &diagnostics)
	release := settings.Release()
	settings.WhatIf.Buffers.SmallerCount = !release.Has(releases.BuffersTakeLargerCount)
	set.Visit(func(flag *pflag.Flag) {
		if !release.HasFlag(flag.Name) {
			diagnostics.Add(diag.AutoscalerDiffers.New(diag.Flag(flag.Name), "release %s has no flag --%s, and would not start with it", release, flag.Name))
		}
	})
	return settings, diagnostics, check(set, settings)
}

func check(set *pflag.FlagSet, settings *Settings) error {
	var errs []error
	set.Visit(func(flag *pflag.Flag) {
		number, _ := set.GetFloat64(flag.Name)
		isNumber := slices.Contains([]string{"int", "float64", "duration"}, flag.Value.Type())
		if isNumber && strings.HasPrefix(flag.Value.String(), "-") && flag.Name != "expendable-pods-priority-cutoff" || math.IsNaN(number) {
			errs = append(errs, fmt.Errorf("--%s must be zero or more, not %s", flag.Name, flag.Value))
		}
	})
	if o := &settings.Options; o.Runs == 0 || o.MaxSimulatedTime == 0 { // A zero option would mean its default.
		errs = append(errs, errors.New("--runs and --max-simulated-time must be more than zero"))
	}
	if o := &settings.Options; len(o.BalancingLabels) > 0 && len(o.BalancingIgnoredLabels) > 0 {
		errs = append(errs, errors.New("--balancing-label and --balancing-ignore-label cannot be used together"))
	}
	for _, name := range needTime {
		if set.Changed(name) && !settings.Options.UntilStable {
			errs = append(errs, fmt.Errorf("--%s needs a run over time, so it cannot be used with --until-stable=false", name))
		}
	}
	if settings.WhatIf.Load > 0 && settings.WhatIf.HPA != "" {
		errs = append(errs, errors.New("--load and --hpa cannot be used together: each sets the replicas of every HPA's target"))
	}
	return errors.Join(errs...)
}
