package objects

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// decoder is shared by the goroutines of one Read.
type decoder struct {
	namespace string
	// isLater means that an earlier path has been read.
	isLater        bool
	failures, kept atomic.Int64
	// validPods holds the labels and spec of each distinct pod that passed its checks.
	// Its replicas need no checks, and share that memory.
	validPods sync.Map
	replicas  replicas
}

// inspection is the decoding of one object.
type inspection struct {
	decoded
	decoder *decoder
	source  *manifest.Object
	kind    string
	// name describes the object, once something needs that.
	name string
	// willBeValidated means that the API server gets to refuse the object before its problems stop the run.
	willBeValidated bool
}

func (d *decoder) appendDecoded(results []decoded, piece manifest.Piece, spare []manifest.Object) []decoded {
	contents, err := piece.Parse(spare)
	if problem, failed := errors.AsType[manifest.Problem](err); failed {
		foreign := !piece.MayBeManifest()
		if !foreign {
			d.failures.Add(1)
		}
		return append(results, decoded{problems: []manifest.Problem{problem}, foreign: foreign})
	}
	if contents.HasList || len(contents.Objects) == 0 {
		results = append(results, decoded{blank: !contents.HasList, lost: contents.CutShort, listKinds: contents.ListKinds})
	}
	for i := range contents.Objects {
		results = appendResult(results, d.decode(&contents.Objects[i], false))
	}
	piece.Recycle()
	return results
}

func (d *decoder) decode(source *manifest.Object, listsKnown bool) decoded {
	if source.Type() == (manifest.TypeMeta{APIVersion: "v1", Kind: "Pod"}) {
		return d.decodePod(source)
	}
	return d.inspect(source, listsKnown)
}

func (d *decoder) inspect(source *manifest.Object, listsKnown bool) decoded {
	t := source.Type()
	in := &inspection{decoder: d, source: source, kind: t.Kind}
	k, field, refusal := findKind(t)
	if (t.Kind == "" || t.APIVersion == "") && !listsKnown {
		source.Detach()
		return decoded{postponed: new(*source)}
	}
	isCloudFile := k == nil && in.readCloudFile(t)
	switch {
	case isCloudFile:
	case t.Kind == "" && bytes.Contains(source.JSON, []byte(`"TemplateNodes"`)):
		in.snapshot()
	case t.Kind == "" && bytes.Contains(source.JSON, []byte(`"selfLink"`)):
		in.refuse("kind", "missing, as in an old kubectl cluster-info dump; make it again with a current kubectl, or use kubectl get nodes,pods -A -o yaml")
	case t.Kind == "":
		in.refuse("kind", "missing: every object needs apiVersion and kind")
		in.foreign = !claimsToBeObject(source.JSON)
	case refusal != "":
		in.refuse(field, refusal)
	case t.Kind == "Kustomization" && strings.HasPrefix(t.APIVersion, "kustomize.config.k8s.io/"):
		in.lost = notKustomized
	case t == manifest.TypeMeta{APIVersion: "v1", Kind: "Status"}:
		var status metav1.Status
		_ = json.Unmarshal(source.JSON, &status) // Whatever it has is enough.
		in.lost = "this has an API server's Status in the place of objects: " + string(status.Reason)
	case k == nil:
		in.custom(t)
	case t.Kind == "ConfigMap" && !mayBeAutoscalers(source.JSON):
		in.passedOver = t.Kind
	default:
		in.read(k)
		d.kept.Add(1)
	}
	if in.passedOver != "" && in.entry == nil {
		in.keepName(t)
	}
	if t.Kind != "" && t.APIVersion == "" && in.entry == nil { // A chart's values may say which kind it makes.
		in.foreign = !claimsToBeObject(source.JSON)
	}
	if !in.foreign {
		d.failures.Add(int64(len(in.problems)))
	}
	return in.decoded
}

// claimsToBeObject tells an object that lacks its type from a chart's values or the like.
func claimsToBeObject(text []byte) bool {
	var object struct {
		Metadata struct {
			Name any `json:"name"`
		} `json:"metadata"`
		// Entries marks the index of a chart repository, which starts as an object does.
		Entries jsontext.Value `json:"entries"`
	}
	_ = json.Unmarshal(text, &object, jsontext.AllowDuplicateNames(true)) // Whatever it has is enough.
	return object.Metadata.Name != nil || object.Entries == nil && kubernetesStart.Match(text)
}

// kubernetesStart is how kubectl begins any object or List. With nothing after it, the version itself may be cut short.
var kubernetesStart = regexp.MustCompile(`^\{\s*"apiVersion":\s*("v1"|"[a-z0-9.-]+/v\d|[^,]*$)`)

func (in *inspection) read(k *kind) {
	object, ok := in.unmarshalAsCurrent(k)
	if !ok {
		return
	}
	untyped, isUntyped := object.(interface{ keep(*manifest.Object) })
	if isUntyped {
		untyped.keep(in.source)
	}
	switch {
	case k.namespaced:
		in.namespaceOmitted = object.GetNamespace() == ""
		object.SetNamespace(cmp.Or(object.GetNamespace(), in.decoder.namespace, metav1.NamespaceDefault))
	case isUntyped && slices.Contains(namespacedRawKinds, k.name):
		object.SetNamespace(cmp.Or(object.GetNamespace(), in.decoder.namespace))
	case !isUntyped:
		object.SetNamespace("")
	}
	switch {
	case object.GetName() == "" && object.GetGenerateName() == "" && k.name != "Autoscaler" && !isCustom(object):
		in.refuse("metadata.name", "missing")
	case strings.Contains(object.GetName(), "{{"):
		in.refuse("metadata.name", manifest.Unrendered)
	case strings.Contains(object.GetNamespace(), "{{"):
		in.refuse("metadata.namespace", manifest.Unrendered)
	}
	object.SetManagedFields(nil)
	in.noteTime(object.GetCreationTimestamp())
	in.entry = &Entry{Object: object, Group: k.group, Kind: k.name, At: in.source.Position, FromCluster: object.GetUID() != ""}
	in.entry.looksCaptured = looksCaptured(object, in.source.JSON)
	omitted := ReplicasOf(object) == nil
	if !in.entry.FromCluster && k.isApplied() {
		in.prepareManifest(k, object)
	} else {
		k.prepare(in, object)
	}
	if in.entry != nil {
		in.entry.ReplicasOmitted = omitted && ReplicasOf(object) != nil && !in.entry.FromCluster
	}
	if pod, is := object.(*v1.Pod); is && pod.Spec.Priority == nil && pod.Spec.PriorityClassName == "" {
		pod.Spec.Priority = new(int32(0))
		in.entry.PriorityOmitted = true
	}
}

var (
	lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.WithUnmarshalers(json.UnmarshalFromFunc(unmarshalQuantity)))
	strict  = json.JoinOptions(lenient, json.RejectUnknownMembers(true))
	indexes = regexp.MustCompile(`\[\d+\]`)
)

func (in *inspection) unmarshal(object metav1.Object, k *kind) bool {
	options := strict
	if _, isRaw := object.(*Raw); isRaw || isCustom(object) || k.name == "ScaledObject" {
		options = lenient
	} else if k.name == "Pod" && isServed(in.source.JSON) {
		options = servedPod
	} else if isServed(in.source.JSON) {
		options = servedObject
	}
	text := jsontext.Value(in.source.JSON)
	err := in.unmarshalAroundUnread(text, object, options)
	if isFraction(err) { // kubectl takes 3.0 for 3.
		text = text.Clone()
		err = cmp.Or(text.Format(jsontext.CanonicalizeRawFloats(true)), in.unmarshalAroundUnread(text, object, options))
	}
	if errors.Is(err, json.ErrUnknownName) {
		first, _ := DescribeError(err)
		err = in.unmarshalAroundUnread(text, object, options, json.RejectUnknownMembers(false))
		if err == nil {
			in.reportUnknownFields(k, object, first)
		}
	}
	if err != nil {
		in.refuse(DescribeError(err))
	}
	return err == nil
}

const unknownField = "unknown field, ignored"

// reportUnknownFields uses Kubernetes' own decoder, which is slower but lists them all.
func (in *inspection) reportUnknownFields(k *kind, object metav1.Object, first string) {
	if object.GetResourceVersion() != "" && k.group != apis.Group {
		// A dump from a newer cluster has a new field on every object, so we spend little on each.
		in.name = describe(in.kind, object.GetNamespace(), object.GetName())
		in.warnAt(diag.NoEffect, manifest.Problem{Position: in.source.Position, Object: in.name, Field: first, Message: unknownField})
		return
	}
	unknown, _ := strictjson.UnmarshalStrict(in.source.JSON, k.empty(), strictjson.DisallowUnknownFields)
	for _, err := range unknown {
		if named, ok := errors.AsType[strictjson.FieldError](err); !ok {
			continue
		} else if k.group == apis.Group {
			in.refuse(named.FieldPath(), "unknown field")
		} else {
			in.warnOfInvalid(named.FieldPath(), unknownField)
		}
	}
}

// metadata is the text of one of its fields, for an object that may not decode.
func (in *inspection) metadata(field string) string {
	var object struct {
		Metadata map[string]any `json:"metadata"`
	}
	_ = json.Unmarshal(in.source.JSON, &object, jsontext.AllowDuplicateNames(true)) // Whatever it has is enough.
	text, _ := object.Metadata[field].(string)
	return text
}

func (in *inspection) problem(field, message string) manifest.Problem {
	if in.name == "" {
		in.name = describe(cmp.Or(in.kind, "object"), in.metadata("namespace"), in.metadata("name"))
	}
	return manifest.Problem{Position: in.source.Locate(field), Object: in.name, Field: field, Message: message}
}

func (in *inspection) refuse(field, message string) {
	in.problems = append(in.problems, in.problem(field, message))
}

// warn is for a value that is simulated as it is written.
func (in *inspection) warn(field, message string) {
	in.warnAt(diag.Simulated, in.problem(field, message))
}

// warnOfInvalid is for a field that is read leniently here, and may keep a manifest from being applied.
func (in *inspection) warnOfInvalid(field, message string) {
	kind := diag.InvalidManifest
	applied := in.entry != nil && in.entry.FromCluster || in.metadata("uid") != ""
	if applied || in.kind == "Service" || in.kind == "ServiceAccount" || in.kind == "ConfigMap" {
		kind = diag.NoEffect
	}
	in.warnAt(kind, in.problem(field, message))
}

func (in *inspection) warnAt(kind *diag.Kind, problem manifest.Problem) {
	subject := diag.Subject{Kind: in.kind, Name: strings.TrimPrefix(problem.Object, in.kind+" ")}
	topic := in.kind + indexes.ReplaceAllString(problem.Field, "") + problem.Message
	in.warnings.Add(kind.New(subject, "%v", problem).On(topic))
}
