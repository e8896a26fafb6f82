package decision

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

type priorityRule struct {
	priority int
	pattern  *regexp.Regexp
}

// readPriorities warns where the expander would have no effect. Upstream is silent about that.
func (a *Autoscaler) readPriorities(input *Input) []priorityRule {
	rules, err := parsePriorities(input.Priorities)
	if err != nil {
		a.setupDiagnostics.AddNew(diag.UnknownChoice.New(diag.Flag("expander"), "the priority expander has no effect: %v", err))
	}
	for _, rule := range rules {
		if !slices.ContainsFunc(input.NodeGroups, func(group NodeGroup) bool { return rule.pattern.MatchString(group.Id()) }) {
			a.setupDiagnostics.AddNew(diag.NoEffect.New(diag.Flag("expander"),
				"priority %d: the expression %q matches no node group's id", rule.priority, rule.pattern))
		}
	}
	return rules
}

func (l *loop) priorityScore(c *Candidate) (float64, bool) {
	for _, rule := range slices.Backward(l.view.priorities) {
		if rule.priority >= -1 && rule.pattern.MatchString(c.Group.ID) { // Upstream never picks a lower one.
			return float64(rule.priority), true
		}
	}
	return 0, false
}

// parsePriorities lists the rules from the lowest priority up.
func parsePriorities(configMap *v1.ConfigMap) ([]priorityRule, error) {
	if configMap == nil {
		return nil, errors.New("the ConfigMap cluster-autoscaler-priority-expander is missing")
	}
	text, found := configMap.Data["priorities"]
	if !found {
		return nil, fmt.Errorf(`its ConfigMap needs the key "priorities", and has %q`, slices.Sorted(maps.Keys(configMap.Data)))
	}
	var patterns map[int][]string
	if err := yaml.Unmarshal([]byte(text), &patterns); err != nil {
		return nil, fmt.Errorf("its ConfigMap must map numbers to lists of regular expressions: %w", err)
	}
	if len(patterns) == 0 {
		return nil, errors.New("its ConfigMap lists no priorities")
	}
	var rules []priorityRule
	for _, priority := range slices.Sorted(maps.Keys(patterns)) {
		for _, source := range patterns[priority] {
			pattern, err := regexp.Compile(source)
			if err != nil {
				return nil, fmt.Errorf("priority %d: %w", priority, err)
			}
			rules = append(rules, priorityRule{priority, pattern})
		}
	}
	return rules, nil
}
