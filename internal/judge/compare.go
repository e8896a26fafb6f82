package judge

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Difference is where the simulator's answer, in one form, is not the real outcome.
type Difference struct {
	record *Record
	form   form
	// WrongPass means that the gate passes, and the real cluster has something refused, stuck or not created.
	WrongPass bool
	Details   []string
}

func (d *Difference) String() string {
	class := "other"
	if d.WrongPass {
		class = "WRONG PASS"
	}
	return fmt.Sprintf("%s: %s, seed %d, %s: %s", class, d.record.Kind, d.record.Seed, d.form, strings.Join(d.Details, "; "))
}

// seedsTried is how many ways of breaking the scheduler's ties the simulator gets to give the real outcome.
const seedsTried = 4

// Compare has at most one difference for each form. It writes the simulator's input to the folder.
func Compare(ctx context.Context, r *Record, folder string) []*Difference {
	var differences []*Difference
	for _, f := range r.forms() {
		if d := compareOverSeeds(ctx, r, f, folder); d != nil {
			differences = append(differences, d)
		}
	}
	return differences
}

// compareOverSeeds is nil if any seed agrees, and else the difference of the default seed. No other seed excuses a wrong pass.
func compareOverSeeds(ctx context.Context, r *Record, f form, folder string) *Difference {
	var first *Difference
	for seed := range seedsTried {
		ours, err := simulator{folder, seed}.answer(ctx, r, f)
		if err != nil {
			return &Difference{record: r, form: f, Details: []string{"no result: " + err.Error()}}
		}
		d := compare(r, ours, f)
		if d == nil || d.WrongPass {
			return d
		}
		if first == nil {
			first = d
		}
	}
	return first
}

func compare(r *Record, ours *answer, f form) *Difference {
	d := &Difference{record: r, form: f}
	state := "Pass"
	exit := 0
	if r.End.troubled() {
		state = "Fail"
		exit = 1
		d.WrongPass = ours.state == "Pass" || ours.exit == 0
	}
	if ours.state != state || ours.exit != exit {
		d.Details = append(d.Details, fmt.Sprintf("verdict: real %s, ours %s %v with exit %d", state, ours.state, ours.reasons, ours.exit))
	}

	want := r.End.facts(ours.detail, 0)
	got := ours.facts(ours.detail, ours.deleted)
	both := maps.Clone(want)
	maps.Copy(both, got)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if want[name] != got[name] {
			d.Details = append(d.Details, fmt.Sprintf("%s: real %v, ours %v", name, want.of(name), got.of(name)))
		}
	}
	if len(d.Details) == 0 {
		return nil
	}
	return d
}

// facts are the values that are compared, by name. Zero values are left out.
type facts map[string]any

// detail is how far the simulator's output lets bound pods be compared.
type detail int

const (
	boundByWorkload detail = iota
	boundInAll
	// noBoundPods is for a diff, which shows only what differs.
	noBoundPods
)

// facts takes deleted pods off the count of all that are bound.
func (o Outcome) facts(shown detail, deleted int) facts {
	all := facts{"pods not evicted": o.NotEvicted}
	for name := range o.Refused {
		all[name+" refused"] = true
	}
	bound := -deleted
	for name, w := range o.Workloads {
		bound += w.Bound
		all[name+" pods stuck"] = w.Stuck
		all[name+" pods not created"] = w.NotCreated
		all[name+" rollout"] = w.Rollout
		if shown != noBoundPods {
			all[name+" pods started"] = w.Started
		}
		if shown == boundByWorkload {
			all[name+" pods bound"] = w.Bound
		}
	}
	if shown == boundInAll {
		all["pods bound"] = bound
	}
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == 0 || value == false || value == "" })
	return all
}

func (f facts) of(name string) any {
	if f[name] == nil {
		return "none"
	}
	return f[name]
}

func (f facts) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		parts = append(parts, fmt.Sprintf("%s: %v", name, f[name]))
	}
	return strings.Join(parts, "; ")
}
