package apiserver

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
)

// A refusal gives this many of its causes.
const mostCauses = 3

// refusal has a topic of its own for each manifest, so that a diff tells one refused change from another.
func refusal(entry *objects.Entry, errs field.ErrorList) diag.Diagnostic {
	object := liveFields(entry)
	private := privateTexts(entry, object)
	var causes []string
	for _, err := range errs {
		causes = append(causes, withoutSecrets(err, private))
	}
	slices.Sort(causes) // Some come from maps.
	causes = slices.Compact(causes)
	if more := len(causes) - mostCauses; more > 0 {
		causes = append(causes[:mostCauses], fmt.Sprintf("and %d more", more))
	}
	d := entry.Diagnose(diag.ChangeRefused, "", "the API server refuses it: %s", strings.Join(causes, "; "))
	return d.On(topicOf(entry))
}

// topicOf lets a diff tell the refusal of a changed manifest from that of the earlier one.
func topicOf(entry *objects.Entry) string {
	sum := sha256.Sum256(textOf(liveFields(entry)))
	return fmt.Sprintf("%x", sum[:5])
}

var (
	// quotable are fields whose values a capture keeps.
	quotable = regexp.MustCompile(`\.(resources|affinity|tolerations|topologySpreadConstraints|nodeSelector|strategy|updateStrategy)\b` +
		`|\.(replicas|parallelism|completions|restartPolicy|hostPort)$|metadata\.(name|labels)$|ontainers\[\d+\]\.name$`)
	// freeText are fields of which Kubernetes may repeat any part in its explanation.
	freeText = regexp.MustCompile(`\.(annotations|env|envFrom|volumes|sysctls|parameters|timeZone)\b`)
	quoted   = regexp.MustCompile(`"[^"]*"|'[^']*'`)
)

// withoutSecrets is an error in the API server's words, less the values that may be private and the diff that follows some.
func withoutSecrets(err *field.Error, private []string) string {
	plain := *err
	plain.Detail, _, _ = strings.Cut(err.Detail, "\n")
	value := reflect.ValueOf(err.BadValue)
	isScalar := value.Kind() == reflect.String || value.CanInt()
	if isScalar && quotable.MatchString(err.Field) {
		return plain.Error()
	}
	plain.BadValue = field.OmitValueType{}
	if err.Type == field.ErrorTypeNotSupported { // It lists what is supported, and no more.
		return plain.Error()
	}
	for _, text := range private {
		plain.Detail = strings.ReplaceAll(plain.Detail, text, "…")
	}
	if freeText.MatchString(err.Field) {
		plain.Detail = quoted.ReplaceAllString(plain.Detail, "…")
	}
	return plain.Error()
}

// privateTexts are an object's strings that a capture would not hold, the longest first. The shortest would match common words.
func privateTexts(entry *objects.Entry, object fields) []string {
	listed := shareable.Kinds()[schema.GroupKind{Group: entry.Group, Kind: entry.Kind}.String()]
	all := textsIn(object)
	if entry.Manifest != nil {
		all = append(all, textsIn(fieldsIn(entry.Manifest.JSON))...)
	}
	private := sets.New(all...).Delete(textsIn(listed.Keep(object))...)
	texts := slices.DeleteFunc(sets.List(private), func(text string) bool { return len(text) < 5 })
	slices.SortStableFunc(texts, func(a, b string) int { return len(b) - len(a) })
	return texts
}

func textsIn(value any) []string {
	var texts []string
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	case fields:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	}
	return texts
}
