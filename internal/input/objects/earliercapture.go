package objects

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// lacksScaleDown is what an earlier capture has to say for itself.
func lacksScaleDown(file string) diag.Diagnostic {
	return diag.ScaleDownUnknown.New(diag.File(file),
		"this capture is older than scale-down, and lacks local volumes, budgets' status and the flags for it; make it again from the cluster")
}

// isEarlierCapture reports whether a source has objects that a capture wrote, after an Autoscaler that names no format.
// Scenarios that are written by hand start with the same Autoscaler, so that alone tells nothing.
func isEarlierCapture(results []*decoded) bool {
	var unmarked, hasPods, hasCapturedNode bool
	for _, result := range results {
		for entry := range result.entries() {
			switch {
			case entry.Kind == "Autoscaler" && entry.Group == apis.Group:
				unmarked = entry.Object.GetAnnotations()[FormatAnnotation] == ""
			case !unmarked:
			case entry.Kind == "Node":
				hasCapturedNode = hasCapturedNode || entry.looksCaptured
			case entry.looksCaptured:
				return true
			case entry.Kind == "Pod" || AnyTemplateOf(entry.Object) != nil:
				hasPods = true
			}
		}
	}
	return hasCapturedNode && !hasPods // Pods show it better, so nodes count only without them.
}

// Every capture spells out these defaults, which people seldom do.
var (
	podDefaults  = [][]byte{[]byte(`"restartPolicy"`), []byte(`"schedulerName"`)}
	nodeDefaults = [][]byte{[]byte(`"spec"`), []byte(`"allocatable"`), []byte(`"capacity"`), []byte(`"` + v1.LabelArchStable + `"`)}
)

// looksCaptured takes an object before it is defaulted, and its text.
func looksCaptured(object metav1.Object, text []byte) bool {
	if object.GetResourceVersion() != "" {
		return false
	}
	switch object := object.(type) {
	case *Custom:
		return len(object.Captured) > 0 || object.IsStub()
	case *cloudfiles.File:
		return true
	case *v1.Node:
		return containsAll(text, nodeDefaults) && hasSortedFields(text)
	case *v1.PodTemplate:
		return isCapturedSpec(&object.Template.Spec, text)
	case *v1.Pod:
		return isCapturedSpec(&object.Spec, text)
	}
	template := AnyTemplateOf(object)
	return template != nil && isCapturedSpec(&template.Spec, text)
}

func isCapturedSpec(spec *v1.PodSpec, text []byte) bool {
	for container := range kube.Containers(spec) {
		if container.Image != "" {
			return strings.HasPrefix(container.Image, imageDigestPrefix)
		}
	}
	return spec.DNSPolicy == "" && containsAll(text, podDefaults) && hasSortedFields(text)
}

func containsAll(text []byte, parts [][]byte) bool {
	return !slices.ContainsFunc(parts, func(part []byte) bool { return !bytes.Contains(text, part) })
}

// hasSortedFields looks only at the names that are all letters, since YAML and JSON sort the others differently.
func hasSortedFields(text []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true))
	last := map[int]string{}
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return true
		}
		depth := decoder.StackDepth()
		within, count := decoder.StackIndex(depth)
		if token.Kind() == '{' {
			delete(last, depth)
		}
		if within != '{' || count%2 == 0 {
			continue
		}
		name := token.String()
		if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
			continue
		}
		if name < last[depth] {
			return false
		}
		last[depth] = name
	}
}
