package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/obstacle"
	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// Table writes the explanation for a terminal.
func (e *Explanation) Table(w io.Writer, colour bool) error {
	t := &terminal{colour: colour}
	if e.Job != nil {
		t.linef(bold, "Job %s: %s, %s", e.Job.Name, jobStanding(*e.Job), words.Count(e.Job.Pods, "pod"))
		t.jobFacts(2, *e.Job)
	}
	for i, fate := range first(e.Outcomes, mostFates) {
		if i > 0 || e.Job != nil {
			t.WriteString("\n")
		}
		e.fate(t, fate)
	}
	if len(e.Outcomes) > mostFates {
		t.heading(dim, "and %s; explain one of their pods by name", words.Count(len(e.Outcomes)-mostFates, "more outcome"))
	}
	return t.flush(w)
}

func (e *Explanation) fate(t *terminal, fate Fate) {
	who, what := fate.Pods[0], fate.Outcome.words()
	if len(fate.Pods) > 1 {
		who = fmt.Sprintf("%s (%s)", e.Name, words.Count(len(fate.Pods), "pod"))
	}
	if fate.Reason != "" {
		what += " (" + fate.Reason + ")"
	}
	t.linef(fate.Outcome.style(), "%s: %s", who, what)
	if fate.Detail != "" {
		t.linef(plain, "  %s.", sentence(fate.Detail))
	}
	if len(fate.Requests) > 0 {
		t.linef(plain, "  Requests: %s", pairs(fate.Requests, "%s %s"))
	}
	for _, note := range fate.Notes {
		t.linef(yellow, "  %s", note)
	}
	e.chances(t, fate)
	switch {
	case len(fate.Fixes) > 0:
		t.heading(bold, "Fixes, each simulated and enough by itself")
		for i, fix := range fate.Fixes {
			t.linef(green, "  %d. %s", i+1, fixWords(fix))
		}
	case fate.FixesIncomplete:
		t.heading(dim, "No fix was found before the allowance of work ran out.")
	case fate.Outcome.stuck():
		t.heading(dim, "None of the changes that were simulated places it.")
	}
}

// sentence gives a capital to our own opening words, and never to a name.
func sentence(text string) string {
	if word, _, _ := strings.Cut(text, " "); slices.Contains([]string{"a", "being", "it", "its", "neither", "no", "not", "placed", "the", "their", "in"}, word) {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// chances lets the groups that have the same obstacles share an entry.
func (e *Explanation) chances(t *terminal, fate Fate) {
	if len(fate.NodeGroups) == 0 {
		return
	}
	if fate.Outcome.stuck() {
		t.heading(bold, "Node groups, the nearest miss first")
	} else {
		t.heading(bold, "Node groups")
	}
	chances := slices.Clone(fate.NodeGroups)
	slices.SortStableFunc(chances, func(a, b evidence.Chance) int { return fate.landed[b.NodeGroup] - fate.landed[a.NodeGroup] })
	var keys []string
	groups, examples := map[string][]string{}, map[string]evidence.Chance{}
	for _, chance := range chances {
		key := e.standing(fate, chance) + obstacle.Detail(chance.Obstacles)
		if groups[key] == nil {
			keys, examples[key] = append(keys, key), chance
		}
		groups[key] = append(groups[key], chance.NodeGroup)
	}
	for _, key := range keys {
		t.linef(bold, "  %s: %s", words.Some(groups[key], mostCompared), e.standing(fate, examples[key]))
		said := ""
		for _, o := range examples[key].Obstacles {
			if o.Reason != said {
				t.linef(plain, "    - %s", o.Reason)
			}
			said = o.Reason
			t.linef(plain, "      %s", o.Detail)
		}
	}
}

func (e *Explanation) standing(fate Fate, chance evidence.Chance) string {
	d := e.document
	switch {
	case fate.landed[chance.NodeGroup] > 0:
		return "takes " + words.Count(fate.landed[chance.NodeGroup], "pod")
	case !chance.Fits:
		return words.Count(len(chance.Obstacles), "obstacle")
	case len(chance.Obstacles) > 0:
		return "would fit, but may not grow"
	}
	at := slices.IndexFunc(d.Options, func(option orchestrator.Option) bool { return option.NodeGroup == chance.NodeGroup })
	switch {
	case at < 0 || len(d.Loops) > 0 && fate.Outcome.stuck():
		return "fits"
	case d.Options[at].Chosen:
		return "fits, and was chosen"
	}
	return "fits, but " + cmp.Or(optionWords(d.Options[at]), "was not chosen")
}

// optionWords is what the expander made of an option.
func optionWords(option orchestrator.Option) string {
	switch {
	case option.Chosen && option.Tied:
		return "won a tie at random"
	case option.Chosen:
		return "chosen"
	case option.Tied:
		return "lost a tie at random"
	case option.EliminatedBy != "":
		return "lost at " + option.EliminatedBy
	}
	return ""
}
