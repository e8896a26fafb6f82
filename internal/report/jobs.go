package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// jobStates are in the order in which a reader cares about them.
var jobStates = []queueing.State{
	queueing.Inadmissible, queueing.WaitingForQuota, queueing.NeedsPreemption, queueing.WaitingForCapacity,
	queueing.Undecided, queueing.Admitted, queueing.Remote,
}

// jobBatch is queued Jobs that ended alike.
type jobBatch struct {
	queueing.Job
	names []string
}

// Names has the first few.
func (b *jobBatch) Names() string { return words.Some(b.names, 3) }

// jobBatches puts the costly case first.
func (d *Document) jobBatches() []*jobBatch {
	var batches []*jobBatch
	byText := map[string]*jobBatch{}
	for _, job := range d.Jobs {
		text := fmt.Sprint(jobStatus(job), jobFacts(job), job.NeverFits)
		if known := byText[text]; known != nil {
			known.names = append(known.names, job.Name)
			known.Pods += job.Pods
			continue
		}
		byText[text] = &jobBatch{job, []string{job.Name}}
		batches = append(batches, byText[text])
	}
	rank := func(b *jobBatch) int {
		if b.NeverFits {
			return -1
		}
		return slices.Index(jobStates, b.State)
	}
	slices.SortStableFunc(batches, func(a, b *jobBatch) int { return cmp.Or(rank(a)-rank(b), len(b.names)-len(a.names)) })
	return batches
}

func jobStatus(job queueing.Job) string {
	text := string(job.State)
	if job.ClusterQueue != "" {
		text += " in " + job.ClusterQueue
	}
	switch flavors := slices.Compact(slices.Sorted(maps.Values(job.Flavors))); len(flavors) {
	case 0:
	case 1:
		text += ", on flavor " + flavors[0]
	default:
		text += ", on flavors " + pairs(job.Flavors, "%[2]s for %[1]s")
	}
	return text
}

func jobFacts(job queueing.Job) []string {
	var facts []string
	switch {
	case job.State == queueing.Inadmissible && job.Reason != "" && job.Detail != "":
		facts = append(facts, job.Reason+": "+job.Detail)
	case job.Detail != "" || job.State != queueing.Admitted && job.Reason != "":
		facts = append(facts, cmp.Or(job.Detail, job.Reason))
	}
	for _, flavor := range slices.Sorted(maps.Keys(job.PassedOver)) {
		facts = append(facts, "flavor "+flavor+" passed over: "+job.PassedOver[flavor])
	}
	if job.AdmittedSeconds > 0 {
		facts = append(facts, "its turn comes after "+seconds(job.AdmittedSeconds))
	}
	if len(job.MissingQuota) > 0 {
		facts = append(facts, "missing quota: "+pairs(job.MissingQuota, "%[2]s %[1]s"))
	}
	return facts
}

// pairs formats each key and its value, in the keys' order.
func pairs(values map[string]string, format string) string {
	var texts []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		texts = append(texts, fmt.Sprintf(format, key, values[key]))
	}
	return strings.Join(texts, ", ")
}

func (d *Document) jobSummary() string {
	counts := map[queueing.State]int{}
	for _, job := range d.Jobs {
		counts[job.State]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
	}
	return words.Count(len(d.Jobs), "queued Job") + ": " + strings.Join(parts, ", ")
}

func (t *table) jobs() {
	batches := t.jobBatches()
	if len(batches) == 0 {
		return
	}
	t.heading(bold, "Queued Jobs")
	for _, b := range first(batches, mostWorkloads) {
		t.linef(bold, "  %s  %s  %s", b.Names(), words.Count(b.Pods, "pod"), jobStatus(b.Job))
		t.jobFacts(4, b.Job)
	}
	if len(batches) > mostWorkloads {
		hidden := 0
		for _, b := range batches[mostWorkloads:] {
			hidden += len(b.names)
		}
		t.linef(dim, "  and %s; -o json lists every Job", words.Count(hidden, "more Job"))
	}
}

func (t *terminal) jobFacts(indent int, job queueing.Job) {
	for i, fact := range jobFacts(job) {
		if i == 0 && job.NeverFits {
			t.linef(red, "%*sWasted quota: %s", indent, "", fact)
		} else {
			t.linef(plain, "%*s%s", indent, "", fact)
		}
	}
}

func (t *table) provisioningRequests() {
	if len(t.ProvisioningRequests) == 0 {
		return
	}
	t.heading(bold, "ProvisioningRequests")
	var rows [][]string
	for _, answer := range first(t.ProvisioningRequests, mostWorkloads) {
		rows = append(rows, []string{answer.Request, words.Count(answer.Pods, "pod"), fmt.Sprintf("%s: %s", answer.Reason, answer.Detail)})
	}
	t.columns(2, plain, rows)
	if more := len(t.ProvisioningRequests) - mostWorkloads; more > 0 {
		t.linef(dim, "  and %s; -o json lists them all", words.Count(more, "more request"))
	}
}

func stillQueued(job queueing.Job) bool {
	return job.State != queueing.Admitted && job.State != queueing.Remote
}
