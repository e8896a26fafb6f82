package report

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/finding"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// The table and the page show this many findings of each kind.
const mostFindings = 5

func findingLines(findings []finding.Finding) (lines []string) {
	shown := map[finding.Kind]int{}
	left := 0
	for _, f := range findings {
		shown[f.Kind]++
		if shown[f.Kind] <= mostFindings {
			lines = append(lines, sentence(f.Detail)+".")
		} else {
			left++
		}
	}
	if left > 0 {
		lines = append(lines, "And "+words.Count(left, "more finding")+"; -o json lists them all.")
	}
	return lines
}

func (t *terminal) findings(findings []finding.Finding) {
	if len(findings) > 0 {
		t.heading(yellow, "The input also shows")
	}
	for _, line := range findingLines(findings) {
		t.linef(plain, "  %s", line)
	}
}

// findingsOn keeps a finding that names no workload only if the subject has pending pods, and one of a GPU only if they ask for one.
func (d *Document) findingsOn(s *Subject) []finding.Finding {
	workloads := map[string]bool{s.name: true}
	gpus := false
	for name := range s.pending {
		workloads[kube.Workload(d.pod(name))] = true
		gpus = gpus || kube.GPUs(kube.Requests(d.pod(name))) > 0
	}
	for _, pod := range s.nonPending {
		if kube.Nominated(pod) {
			workloads[kube.Workload(pod)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(d.Findings), func(f finding.Finding) bool {
		if len(f.Workloads) == 0 {
			return len(s.pending) == 0 || f.Kind == finding.GPUMissing && !gpus
		}
		return !slices.ContainsFunc(f.Workloads, func(workload string) bool { return workloads[workload] })
	})
}

// unknownGroups have no template, so nothing says that they would not help.
func (d *Document) unknownGroups() (ids []string) {
	for _, group := range d.NodeGroups {
		if group.TemplateSource == decision.TemplateNone {
			ids = append(ids, group.Name)
		}
	}
	return ids
}

// daemonNotes say which nodes lack what, for a DaemonSet's pending pods.
func (d *Document) daemonNotes(names []string) (notes []string) {
	pods := make([]*v1.Pod, len(names))
	for i, name := range names {
		pods[i] = d.pod(name)
	}
	if lacks := d.explainer.DaemonShortages(pods); len(lacks) > 0 {
		notes = append(notes, "Their nodes: "+words.Some(lacks, mostFindings)+".")
	}
	for _, problem := range d.Problems {
		if problem.Kind == timeline.ProblemDaemonSetWithoutRoom && slices.Contains(problem.Pods, names[0]) {
			notes = append(notes, "No room: "+problem.Detail+".")
		}
	}
	return notes
}

// findingsAfter keeps what a change brings, and the doubts that it leaves. A pod for which it makes room contradicts nothing.
func findingsAfter(before, after *Document) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(after.Findings), func(is finding.Finding) bool {
		old := slices.ContainsFunc(before.Findings, func(was finding.Finding) bool {
			return was.Kind == is.Kind && was.NodeGroup == is.NodeGroup && slices.Equal(was.Workloads, is.Workloads)
		})
		return old && len(is.Diagnostics) == 0 || !old && is.Kind == finding.SchedulerDisagrees
	})
}
