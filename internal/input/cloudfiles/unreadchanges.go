package cloudfiles

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

// unreadChanges are the fields by which the pool's nodes may change in a way that neither its Reservations nor its labels tell.
func unreadChanges(before, after Pool) []string {
	fields := sets.New[string]()
	for setting := range unreadOf(before).SymmetricDifference(unreadOf(after)) {
		fields.Insert(setting.Field)
	}
	return either(sets.List(fields))
}

func unreadOf(pool Pool) sets.Set[Setting] {
	settings := sets.New[Setting]()
	for _, setting := range pool.Unsimulated {
		isUnknownTaint := setting.Bearing == OnNewNode && strings.Contains(setting.Field, "taint")
		if setting.unread != 0 || isUnknownScript(setting) || isUnknownTaint {
			settings.Insert(Setting{Field: setting.Field, unread: setting.unread})
		}
	}
	return settings
}

var (
	markWords  = regexp.MustCompile(`(?i)node-?labels|with-?taints|node-taints`)
	markFlagIn = regexp.MustCompile(`--(node-labels|register-with-taints)[= ]+\\?["']?([\w./=:,-]+)([$\x60{]?)`)
)

// readMarks takes from a script the labels that it gives its node, and a digest of its taints.
// Where it has either in another form than a flag with a plain value, any edit may change them.
func (s *Setting) readMarks(value any) {
	script := scriptIn(value)
	flags := markFlagIn.FindAllStringSubmatch(script, -1)
	isComputed := func(flag []string) bool { return flag[3] != "" }
	if len(flags) < len(markWords.FindAllString(script, -1)) || slices.ContainsFunc(flags, isComputed) {
		s.unread = s.digest
		return
	}
	for _, flag := range flags {
		if flag[1] == "node-labels" {
			s.labels += flag[2] + ","
		} else {
			s.unread += maphash.String(digestSeed, flag[2])
		}
	}
}

// lostScriptLabels has only valid keys, so no other part of a script can reach a capture.
func lostScriptLabels(before, after Pool) []string {
	keys := sets.New[string]()
	for pair := range scriptLabelsOf(before).Difference(scriptLabelsOf(after)) {
		if key, _, isPair := strings.Cut(pair, "="); isPair && len(validation.IsQualifiedName(key)) == 0 {
			keys.Insert(key)
		}
	}
	return either(sets.List(keys))
}

func scriptLabelsOf(pool Pool) sets.Set[string] {
	pairs := sets.New[string]()
	for _, setting := range pool.Unsimulated {
		pairs.Insert(strings.Split(setting.labels, ",")...)
	}
	return pairs
}
