package cloudfiles

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/kubernetes/pkg/util/taints"
)

// ScriptMarks are the labels and taints that a script gives its node by the kubelet's flags.
// Only valid ones are kept, which the node shows too, so no other part of a script can reach a capture.
type ScriptMarks struct {
	Labels map[string]string `json:"labels,omitempty"`
	Taints []v1.Taint        `json:"taints,omitempty"`
}

// ScriptMarks are those of all its scripts.
func (p Pool) ScriptMarks() (all ScriptMarks) {
	for _, setting := range p.Unsimulated {
		if own := setting.Marks; own != nil {
			all.Labels = laidOver(all.Labels, own.Labels)
			all.Taints = append(all.Taints, own.Taints...)
		}
	}
	return all
}

var (
	markWords = regexp.MustCompile(`(?i)node-?labels|with-?taints|node-taints`)
	// markFlagIn has the flag's name, its value, and the start of a variable that goes on with that.
	markFlagIn = regexp.MustCompile(`--(node-labels|register-with-taints)(?:=| +)\\?["']?([\w./=:,-]+)(["']?[$\x60{])?`)
	// markPassageIn runs from such a word to the next table of TOML, or else to the end.
	markPassageIn = regexp.MustCompile(`(?s)(` + markWords.String() + `).*?(\n\s*\[|$)`)
)

// readMarks reads flags with plain values. Of any other form, it keeps only a digest.
func (s *Setting) readMarks(value any) {
	script := scriptIn(value)
	flags := markFlagIn.FindAllStringSubmatch(script, -1)
	var marks ScriptMarks
	isRead := len(flags) == len(markWords.FindAllString(script, -1))
	for _, flag := range flags {
		isComputed := flag[3] != ""
		isRead = isRead && !isComputed && marks.addFlag(flag[1], flag[2])
	}

	passages := strings.Join(markPassageIn.FindAllString(script, -1), "")
	switch {
	case !isRead && strings.ContainsAny(passages, "$`"): // A variable may be set anywhere.
		s.unread = digestOfWords(script, textOf(value))
	case !isRead:
		s.unread = maphash.String(digestSeed, passages)
	case len(flags) > 0:
		s.Marks = &marks
	}
}

// digestOfWords passes over white space, and over the encoded form that comes before a decoded script.
func digestOfWords(script, encoded string) uint64 {
	words := slices.DeleteFunc(strings.Fields(script), func(word string) bool { return word == encoded && !strings.Contains(word, "$") })
	return maphash.String(digestSeed, strings.Join(words, " "))
}

// addFlag is false if some item is not a whole label or taint, or gives a label a second value.
func (m *ScriptMarks) addFlag(name, items string) bool {
	add := m.addLabel
	if name == "register-with-taints" {
		add = m.addTaint
	}
	for item := range strings.SplitSeq(items, ",") {
		if !add(item) {
			return false
		}
	}
	return true
}

func (m *ScriptMarks) addLabel(item string) bool {
	key, value, _ := strings.Cut(item, "=")
	earlier, isRepeated := m.Labels[key]
	m.Labels = with(m.Labels, key, value)
	isValid := value != "" && len(content.IsLabelKey(key)) == 0 && len(content.IsLabelValue(value)) == 0
	return isValid && (!isRepeated || earlier == value)
}

func (m *ScriptMarks) addTaint(item string) bool {
	taint := ParseTaint(item)
	m.Taints = append(m.Taints, taint)
	return taint.Effect != "" && taints.CheckTaintValidation(taint) == nil
}
