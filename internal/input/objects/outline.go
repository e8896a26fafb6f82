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
//
// Replicas mostly come in a row, so the next pod is first laid against the last outline, which is far cheaper than tracing its own.
type outline struct {
	text   []byte
	served bool
	blanks []blank
	// conditions has the type of each condition.
	conditions [][]byte

	filling
}

// blank is a string whose contents are left out.
type blank struct {
	role role
	// at is the offset in the outline after the opening quote.
	at int
	// name is the last one before it. within tells the objects of managedFields apart.
	name   []byte
	within int
}

// filling is what one pod has in the blanks.
type filling struct {
	own             [podNode + 1][]byte
	created, newest metav1.Time
	volumes         [][]byte
	// transitions has the time of each condition that has one.
	transitions []time.Time
	// labels has keys and values in turn, as in app"web"tier"front".
	labels []byte
	// keys are those that were left out of managedFields.
	keys []blank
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
	managedFields
	managedKey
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
			leaf("labels", podLabels), leaf("annotations", annotations), leaf("managedFields", managedFields)),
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
	if o.fill(text) || o.trace(text) && o.fill(text) {
		return true
	}
	o.text = o.text[:0]
	o.blanks = o.blanks[:0]
	return false
}

// trace makes this the outline of a pod.
func (o *outline) trace(text []byte) bool {
	*o = outline{text: slices.Grow(o.text[:0], len(text)), served: isServed(text), blanks: o.blanks[:0], conditions: o.conditions[:0], filling: o.filling}
	type object struct {
		*place
		start int
	}
	open := make([]object, 0, 16)
	here := wholePod
	copied := 0
	var name []byte
	// inOutline is where some text that is not left out will be. The outline is never longer than the text, so it does not move.
	inOutline := func(from, to int) []byte { return o.text[len(o.text)+from-copied : len(o.text)+to-copied] }
	leaveOut := func(b blank, from, to int) {
		o.text = append(o.text, text[copied:from]...)
		copied = to
		b.at = len(o.text)
		o.blanks = append(o.blanks, b)
		if to > from { // It counts whether a name, a UID or a node is there.
			o.text = append(o.text, '?')
		}
	}

	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			open = append(open, object{here, i})
		case '}':
			here = open[len(open)-1].place
			open = open[:len(open)-1]
		case '"':
			start := i + 1
			i = closingQuote(text, start)
			contents := text[start:i]
			within := open[len(open)-1]
			switch {
			case !isName(text[i+1:]):
				if here.role == conditionType {
					o.conditions = append(o.conditions, inOutline(start, i))
				} else if here.role != 0 && (here.role != managedFields || o.served) { // Only a served pod's are not decoded.
					leaveOut(blank{role: here.role, name: name}, start, i)
				}
			case within.role != managedFields:
				name = inOutline(start, i)
				here = within.member(contents)
			case bytes.Contains(contents, []byte(`\u`)): // It could be a key that is left out, spelt otherwise.
				return false
			case o.served && ownKeyPart(contents) != nil:
				leaveOut(blank{role: managedKey, within: within.start}, start, i)
			}
		}
	}
	o.text = append(o.text, text[copied:]...)
	return true
}

// fill is false if the pod has another outline.
func (o *outline) fill(text []byte) bool {
	o.filling = filling{volumes: o.volumes[:0], transitions: o.transitions[:0], labels: o.labels[:0], keys: o.keys[:0]}
	compared := 0
	at := 0
	for i := range o.blanks {
		b := &o.blanks[i]
		if !bytes.HasPrefix(text[at:], o.text[compared:b.at]) {
			return false
		}
		start := at + b.at - compared
		at = closingQuote(text, start)
		compared = b.at
		if at > start {
			if o.text[compared] != '?' {
				return false
			}
			compared++
		}
		if !o.take(b, text[start-1:at+1]) {
			return false
		}
	}
	return bytes.Equal(text[at:], o.text[compared:]) && (len(o.transitions) == 0 || len(o.transitions) == len(o.conditions))
}

// ownKeys start those keys of managedFields that name a pod's token volume or its address.
var ownKeys = [][]byte{[]byte(`k:{\"name\":\"kube-api-access-`), []byte(`k:{\"ip\":\"`)}

// ownKeyPart is what follows that start, or nil for any other key.
func ownKeyPart(key []byte) []byte {
	for _, start := range ownKeys {
		if rest, is := bytes.CutPrefix(key, start); is {
			return bytes.TrimSuffix(rest, []byte(`\"}`))
		}
	}
	return nil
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

func (o *outline) take(b *blank, quoted []byte) bool {
	if bytes.HasSuffix(quoted, servedSign) { // The outline alone must tell whether a pod is served.
		return false
	}
	r := b.role
	switch contents := quoted[1 : len(quoted)-1]; r {
	case managedKey: // All that could be wrong with it is that its object has it twice.
		part := ownKeyPart(contents)
		isTwice := slices.ContainsFunc(o.keys, func(key blank) bool { return key.within == b.within && bytes.Equal(key.name, contents) })
		o.keys = append(o.keys, blank{name: contents, within: b.within})
		return part != nil && isLiteral(part) && !isTwice
	case podName, podUID, podVersion, podNode:
		o.own[r] = contents
		return isLiteral(contents)
	case volumeName:
		o.volumes = append(o.volumes, contents)
		return isLiteral(contents)
	case labelValue:
		o.labels = append(append(o.labels, b.name...), quoted...)
		return isLiteral(contents)
	case creationTime, transitionTime, droppedTime:
		t, ok := parseTime(quoted, o.served)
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

// closingQuote takes the start of a string's contents.
func closingQuote(text []byte, start int) int {
	for i := start - 1; ; {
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
