package objects

import (
	"bytes"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// outline is a pod's JSON without the contents of the strings in which replicas differ.
// All names and types are still there, so pods with one outline pass or fail the same checks.
// Only the values of their labels must be checked for each.
type outline struct {
	text            []byte
	own             [podNode + 1][]byte
	created, newest metav1.Time
	volumes         [][]byte
	// conditions and transitions have the type and the time of each condition that has one.
	conditions  [][]byte
	transitions []time.Time
	// labels has keys and values in turn, as in app"web"tier"front".
	labels []byte
}

// role says what becomes of a string. One without a role stays in the outline.
type role int

const (
	podName role = iota + 1
	podUID
	podVersion
	podNode
	creationTime
	transitionTime
	conditionType
	volumeName
	podLabels
	labelValue
	// SlimPod drops these.
	droppedText
	droppedTime
	annotations
)

// place is a node of the tree of fields that have a role. A list's items are at the place of the list.
type place struct {
	name   string
	role   role
	within []*place
}

func parent(name string, within ...*place) *place { return &place{name: name, within: within} }
func leaf(name string, r role) *place             { return &place{name: name, role: r} }

var (
	inContainer = []*place{
		leaf("command", droppedText), leaf("args", droppedText), parent("env", leaf("value", droppedText)), parent("volumeMounts", leaf("name", volumeName)),
	}
	inRun             = []*place{leaf("startedAt", droppedTime), leaf("finishedAt", droppedTime), leaf("containerID", droppedText)}
	inState           = []*place{parent("running", inRun...), parent("terminated", inRun...)}
	inContainerStatus = []*place{
		leaf("containerID", droppedText), parent("state", inState...), parent("lastState", inState...), parent("volumeMounts", leaf("name", droppedText)),
	}
	wholePod = parent("",
		parent("metadata", leaf("name", podName), leaf("uid", podUID), leaf("resourceVersion", podVersion), leaf("creationTimestamp", creationTime),
			leaf("labels", podLabels), leaf("annotations", annotations)),
		parent("spec", leaf("nodeName", podNode), leaf("hostname", droppedText), parent("volumes", leaf("name", volumeName)),
			parent("containers", inContainer...), parent("initContainers", inContainer...)),
		parent("status", leaf("startTime", droppedTime),
			parent("conditions", leaf("type", conditionType), leaf("lastTransitionTime", transitionTime), leaf("lastProbeTime", droppedTime)),
			leaf("podIP", droppedText), leaf("hostIP", droppedText), parent("podIPs", leaf("ip", droppedText)), parent("hostIPs", leaf("ip", droppedText)),
			parent("containerStatuses", inContainerStatus...), parent("initContainerStatuses", inContainerStatus...)),
	)
	elsewhere         = &place{}
	anyLabel          = leaf("", labelValue)
	droppedAnnotation = leaf("", droppedText)
)

func (p *place) member(name []byte) *place {
	if p.role == podLabels && isLiteral(name) {
		return anyLabel
	}
	if p.role == annotations && isLiteral(name) && !isForPodSecurity(name) &&
		!slices.ContainsFunc(keptAnnotations, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) }) {
		return droppedAnnotation
	}
	for _, inner := range p.within {
		if inner.name == string(name) {
			return inner
		}
	}
	return elsewhere
}

// isForPodSecurity holds for the annotations of AppArmor and seccomp, and for a capture's record.
func isForPodSecurity(annotation []byte) bool {
	return bytes.Contains(annotation, []byte(".security.")) || string(annotation) == SecurityAnnotation
}

// read takes valid JSON. It is false if a string needs decoding after all, or only some conditions have a time.
func (o *outline) read(text []byte) bool {
	served := isServed(text)
	*o = outline{text: o.text[:0], volumes: o.volumes[:0], labels: o.labels[:0], conditions: o.conditions[:0], transitions: o.transitions[:0]}
	if served {
		o.text = append(o.text, 's')
	}
	open := make([]*place, 0, 16)
	here := wholePod
	copied := 0
	var name []byte
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			open = append(open, here)
		case '}':
			here = open[len(open)-1]
			open = open[:len(open)-1]
		case '"':
			start := i
			i = closingQuote(text, start)
			switch {
			case isName(text[i+1:]):
				name = text[start+1 : i]
				here = open[len(open)-1].member(name)
			case here.role == conditionType: // It stays in the outline too.
				o.conditions = append(o.conditions, text[start+1:i])
			case here.role != 0:
				if !o.take(here.role, name, text[start:i+1], served) {
					return false
				}
				o.text = append(o.text, text[copied:start+1]...)
				copied = i
				if i > start+1 { // It counts whether a name, a UID or a node is there.
					o.text = append(o.text, '?')
				}
			}
		}
	}
	o.text = append(o.text, text[copied:]...)
	return len(o.transitions) == 0 || len(o.transitions) == len(o.conditions)
}

// startSeconds is as for a pod that is ready.
func (o *outline) startSeconds() string {
	var scheduled, ready time.Time
	for i, at := range o.transitions {
		switch v1.PodConditionType(o.conditions[i]) {
		case v1.PodScheduled:
			scheduled = at
		case v1.PodReady:
			ready = at
		}
	}
	return startSeconds(scheduled, ready)
}

func (o *outline) take(r role, name, quoted []byte, served bool) bool {
	switch contents := quoted[1 : len(quoted)-1]; r {
	case podName, podUID, podVersion, podNode:
		o.own[r] = contents
		return isLiteral(contents)
	case volumeName:
		o.volumes = append(o.volumes, contents)
		return isLiteral(contents)
	case labelValue:
		o.labels = append(append(o.labels, name...), quoted...)
		return isLiteral(contents)
	case creationTime, transitionTime, droppedTime:
		t, ok := parseTime(quoted, served)
		if r == creationTime {
			o.created = t
		}
		if r == transitionTime {
			o.transitions = append(o.transitions, t.Time)
		}
		if r == transitionTime && t.After(o.newest.Time) {
			o.newest = t
		}
		return ok
	}
	return true
}

// isLiteral reports whether a string's contents are their own value, and no unrendered template.
func isLiteral(contents []byte) bool {
	return !slices.ContainsFunc(contents, func(c byte) bool { return c == '\\' || c >= '{' })
}

func closingQuote(text []byte, opening int) int {
	for i := opening; ; {
		i += 1 + bytes.IndexByte(text[i+1:], '"')
		escapes := 0
		for text[i-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i
		}
	}
}

// isName takes what follows a string.
func isName(rest []byte) bool {
	for _, c := range rest {
		if c > ' ' {
			return c == ':'
		}
	}
	return false
}
