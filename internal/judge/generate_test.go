package judge

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func has(manifests []Manifest, kind, pattern string) bool {
	return slices.ContainsFunc(manifests, func(m Manifest) bool { return m.Kind == kind && regexp.MustCompile(pattern).MatchString(m.Text) })
}

// alters reports whether an object of the kind matches a pattern on both sides, and differs in the lines that match another.
func alters(c *Case, kind, both, field string) bool {
	lines := regexp.MustCompile(field + ".*")
	for _, before := range c.Before {
		for _, after := range c.Applied {
			same := before.Name == after.Name && has([]Manifest{before}, kind, both) && has([]Manifest{after}, kind, both)
			if same && !slices.Equal(lines.FindAllString(before.Text, -1), lines.FindAllString(after.Text, -1)) {
				return true
			}
		}
	}
	return false
}

func drops(c *Case, text string) bool {
	return strings.Count(joined(c.After), text) < strings.Count(joined(c.Before), text) && len(c.Deleted) == 0
}

func edits(c *Case, text string) bool {
	return len(c.Applied) > 0 && slices.ContainsFunc(c.Edits, func(edit Edit) bool { return strings.Contains(edit.Patch, text) })
}

const templateField = "(image|cpu|example.com/disk):"

// wanted tells each kind of change by the manifests, and not by the name that the generator gives it.
var wanted = map[string]func(*Case) bool{
	"a rolling update":        func(c *Case) bool { return alters(c, "Deployment", "maxSurge", templateField) },
	"a Recreate":              func(c *Case) bool { return alters(c, "Deployment", "Recreate", templateField) },
	"a scale":                 func(c *Case) bool { return alters(c, "Deployment", "replicas", "replicas") },
	"an OrderedReady rollout": func(c *Case) bool { return alters(c, "StatefulSet", "OrderedReady", templateField) },
	"a Parallel rollout":      func(c *Case) bool { return alters(c, "StatefulSet", "Parallel", templateField) },
	"a partition":             func(c *Case) bool { return alters(c, "StatefulSet", "", "partition") },
	"OnDelete":                func(c *Case) bool { return alters(c, "StatefulSet", "OnDelete", templateField) },
	"a DaemonSet's surge":     func(c *Case) bool { return alters(c, "DaemonSet", "maxSurge", templateField) },
	"a DaemonSet's rollout": func(c *Case) bool {
		return alters(c, "DaemonSet", "", templateField) && !has(c.After, "DaemonSet", "maxSurge|OnDelete")
	},
	"a Job's parallelism":       func(c *Case) bool { return alters(c, "Job", "", "parallelism") },
	"a Job's suspension":        func(c *Case) bool { return alters(c, "Job", "", "suspend") },
	"pods that crash":           func(c *Case) bool { return drops(c, crashingImage) },
	"a new workload":            func(c *Case) bool { return len(c.After) > len(c.Before) },
	"a change under a quota":    func(c *Case) bool { return has(c.Before, "ResourceQuota", "") && len(c.Applied) > 0 },
	"a change under limits":     func(c *Case) bool { return has(c.Before, "LimitRange", "") && len(c.Applied) > 0 },
	"a change under a profile":  func(c *Case) bool { return has(c.Infrastructure, "Namespace", "pod-security") },
	"a drain":                   func(c *Case) bool { return c.Drain != "" && !has(c.Before, "PodDisruptionBudget", "") },
	"a drain under a budget":    func(c *Case) bool { return c.Drain != "" && has(c.After, "PodDisruptionBudget", "") },
	"a deletion":                func(c *Case) bool { return slices.ContainsFunc(c.Deleted, Manifest.isWorkload) },
	"dropped replicas":          func(c *Case) bool { return drops(c, "replicas:") },
	"a dropped toleration":      func(c *Case) bool { return drops(c, dedicatedTaint) },
	"a dropped strategy":        func(c *Case) bool { return drops(c, "strategy:") },
	"a live-only pause":         func(c *Case) bool { return edits(c, "paused") },
	"live-only replicas":        func(c *Case) bool { return edits(c, "replicas") },
	"a live-only template":      func(c *Case) bool { return edits(c, "template") },
	"an invalid spec":           func(c *Case) bool { return has(c.Applied, "Deployment", "replicas: -1") },
	"an invalid template":       func(c *Case) bool { return has(c.Applied, "StatefulSet", "app: other") },
	"an immutable selector":     func(c *Case) bool { return alters(c, "DaemonSet", "", "tier") },
	"an immutable field of Job": func(c *Case) bool { return alters(c, "Job", "", "(completions|image|example.com/disk):") },
}

func TestTheDefaultRunHasEveryKindOfChange(t *testing.T) {
	assert.LessOrEqual(t, len(kinds), defaultChanges)
	cases := generated(0, defaultChanges)
	for kind, shows := range wanted {
		assert.True(t, slices.ContainsFunc(cases, shows), kind)
	}
}

func TestEveryCaseChangesSomething(t *testing.T) {
	for _, c := range generated(0, 5*defaultChanges) {
		differs := joined(c.Before) != joined(c.After)
		assert.True(t, differs || c.Drain != "" || len(c.Edits) > 0, c.name())
	}
}

func TestASeedGivesOneCase(t *testing.T) {
	first := generated(0, defaultChanges)
	second := generated(0, defaultChanges)
	assert.Equal(t, first, second)
}
