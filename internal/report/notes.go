package report

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

const mostNotes = 3

// notes point out where the choice of group is not what people tend to expect.
func (d *Document) notes(summaries []*summary) []string {
	notes := append(d.timeNotes(), d.brimNotes()...)
	for i, l := range d.loops() {
		if tied := tiedIn(l); len(tied) > 0 {
			what := "It"
			if len(d.Loops) > 1 {
				what = fmt.Sprintf("%s %d", d.LoopTitle(), i+1)
			}
			notes = append(notes, fmt.Sprintf("%s was a tie between %s: the autoscaler picks at random, and --seed does here.", what, words.Some(tied, mostNodeGroups)))
			break
		}
	}
	notes = append(notes, d.balancingNotes()...)
	var preferences []string
	for _, c := range summaries {
		if c.outcome == triggered && len(preferences) < mostNotes {
			if liked := d.ignoredPreference(c.first); liked != "" {
				preferences = append(preferences, fmt.Sprintf("%s prefers %s, but preferred affinity never picks the node group.", c.label(), liked))
			}
		}
	}
	return append(notes, preferences...)
}

func first[T any](list []T, most int) []T { return list[:min(len(list), most)] }

func tiedIn(l timeline.Loop) []string {
	var tied []string
	for _, option := range l.Options {
		if option.Tied {
			tied = append(tied, option.NodeGroup)
		}
	}
	return tied
}

// balancingNotes are for a group that grew alone, where others would have taken a share but for a label or two.
func (d *Document) balancingNotes() []string {
	loop := d.loops()[0]
	at := slices.IndexFunc(loop.Options, func(option decision.Option) bool { return option.Chosen })
	if at < 0 || !d.flags.BalanceSimilarNodeGroups || len(loop.ScaleUps) > 1 || loop.Options[at].NodeCount < 2 {
		return nil
	}

	chosen := loop.Options[at]
	var groups, differences []string
	for _, other := range d.explainer.Similarities(chosen.NodeGroup) {
		takesAll := func(option decision.Option) bool {
			return option.NodeGroup == other.NodeGroup && option.PodCount >= chosen.PodCount
		}
		if other.LabelsOnly && len(other.Differences) <= 2 && slices.ContainsFunc(loop.Options, takesAll) {
			if len(groups) == 0 {
				differences = other.Differences
			}
			groups = append(groups, other.NodeGroup)
		}
	}
	if len(groups) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Not balanced with %s: %s.", words.Some(groups, mostNodeGroups), strings.Join(differences, "; "))}
}

// ignoredPreference names a group that the pod's preferred node affinity rates above all that grow.
func (d *Document) ignoredPreference(pod *v1.Pod) string {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.NodeAffinity == nil {
		return ""
	}
	terms, err := nodeaffinity.NewPreferredSchedulingTerms(pod.Spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	if err != nil {
		return ""
	}
	score := func(group string) int64 { return terms.Score(d.explainer.NewNode(group).Node) }
	liked := ""
	best := int64(0)
	for _, up := range d.ScaleUps {
		best = max(best, score(up.NodeGroup))
	}
	for _, option := range d.Options {
		if s := score(option.NodeGroup); s > best {
			liked = option.NodeGroup
			best = s
		}
	}
	return liked
}
