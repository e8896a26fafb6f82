package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Table writes the explanation for a terminal.
func (e *Explanation) Table(w io.Writer, colour bool) error {
	t := &terminal{colour: colour, names: e.document.names}
	if e.Job != nil {
		t.linef(bold, "Job %s: %s, %s", e.Job.Name, jobStatus(*e.Job), words.Count(e.Job.Pods, "pod"))
		t.jobFacts(2, *e.Job)
	}
	for i, pods := range first(e.Outcomes, mostOutcomes) {
		if i > 0 || e.Job != nil {
			t.WriteString("\n")
		}
		e.outcome(t, pods)
	}
	if len(e.Outcomes) > mostOutcomes {
		t.heading(dim, "and %s; explain one of their pods by name", words.Count(len(e.Outcomes)-mostOutcomes, "more outcome"))
	}
	t.findings(e.Findings)
	t.incomplete(e.Incomplete)
	return t.flush(w)
}

func (e *Explanation) outcome(t *terminal, pods PodOutcome) {
	who := pods.Pods[0]
	what := pods.Outcome.words()
	if len(pods.Pods) > 1 {
		who = fmt.Sprintf("%s (%s)", e.Name, words.Count(len(pods.Pods), "pod"))
	}
	if pods.Reason != "" {
		what += " (" + pods.Reason + ")"
	}
	t.linef(pods.Outcome.style(), "%s: %s", who, what)
	if pods.Detail != "" {
		t.linef(plain, "  %s.", sentence(pods.Detail))
	}
	if len(pods.Requests) > 0 {
		t.linef(plain, "  Requests: %s", pairs(pods.Requests, "%s %s"))
	}
	if pods.ExistingNodes != "" {
		t.linef(plain, "  Existing nodes: %s", pods.ExistingNodes)
	}
	for _, note := range pods.Notes {
		t.linef(yellow, "  %s", note)
	}
	e.fits(t, pods)
	switch {
	case len(pods.Fixes) > 0:
		t.heading(bold, "Fixes, each simulated and enough by itself")
		for i, fix := range pods.Fixes {
			t.linef(green, "  %d. %s", i+1, fixWords(fix))
		}
	case pods.FixesIncomplete:
		t.heading(dim, "No fix was found before the allowance of work ran out.")
	case pods.Outcome.stuck():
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

// fits lets the groups that have the same obstacles share an entry.
func (e *Explanation) fits(t *terminal, pods PodOutcome) {
	if len(pods.NodeGroups) == 0 {
		return
	}
	if pods.Outcome.stuck() {
		t.heading(bold, "Node groups, the nearest miss first")
	} else {
		t.heading(bold, "Node groups")
	}
	fits := slices.Clone(pods.NodeGroups)
	slices.SortStableFunc(fits, func(a, b explain.FitResult) int { return pods.placed[b.NodeGroup] - pods.placed[a.NodeGroup] })
	var keys []string
	groups := map[string][]string{}
	examples := map[string]explain.FitResult{}
	for _, fit := range fits {
		key := e.status(pods, fit) + explain.Detail(fit.Obstacles)
		if groups[key] == nil {
			keys = append(keys, key)
			examples[key] = fit
		}
		groups[key] = append(groups[key], fit.NodeGroup)
	}
	for _, key := range keys {
		t.linef(bold, "  %s: %s", words.Some(groups[key], mostCompared), e.status(pods, examples[key]))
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

func (e *Explanation) status(pods PodOutcome, fit explain.FitResult) string {
	d := e.document
	switch {
	case pods.placed[fit.NodeGroup] > 0:
		return "takes " + words.Count(pods.placed[fit.NodeGroup], "pod")
	case d.explainer.NewNode(fit.NodeGroup) == nil:
		return "unknown"
	case !fit.Fits:
		return words.Count(len(fit.Obstacles), "obstacle")
	case d.whyNoNodeComes(fit.NodeGroup) != "":
		return "would fit, but is " + d.whyNoNodeComes(fit.NodeGroup)
	case len(fit.Obstacles) > 0:
		return "would fit, but may not grow"
	}
	at := slices.IndexFunc(d.Options, func(option decision.Option) bool { return option.NodeGroup == fit.NodeGroup })
	switch {
	case pods.Outcome.stuck():
		return "would fit, but adds no node for it"
	case at < 0:
		return "fits"
	case d.Options[at].Chosen:
		return "fits, and was chosen"
	}
	return "fits, but " + cmp.Or(optionWords(d.Options[at]), "was not chosen")
}

// optionWords is what the expander made of an option.
func optionWords(option decision.Option) string {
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
