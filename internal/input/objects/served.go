package objects

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// servedPod decodes a pod from an API server. Such pods are nearly all of a dump and have
// no typing mistakes, so the large fields that scheduling does not read are skipped unchecked.
var servedPod = json.JoinOptions(strict, json.WithUnmarshalers(json.JoinUnmarshalers(
	json.UnmarshalFromFunc(unmarshalQuantity),
	json.UnmarshalFromFunc(unmarshalTime),
	skip[[]metav1.ManagedFieldsEntry](),
	skip[[]v1.EnvVar](),
	skip[[]v1.EnvFromSource](),
	skip[v1.Probe](),
	skip[v1.Lifecycle](),
	skip[v1.SecurityContext](),
	skip[v1.ProjectedVolumeSource](),
	skip[v1.ContainerStateRunning](),
	skip[[]v1.VolumeMountStatus](),
)))

// servedObject is for any other kind. It decodes pod templates whole, since they are compared.
var servedObject = json.JoinOptions(strict, json.WithUnmarshalers(json.JoinUnmarshalers(
	json.UnmarshalFromFunc(unmarshalQuantity),
	skip[[]metav1.ManagedFieldsEntry](),
	skip[[]v1.ContainerImage](),
)))

var servedSign = []byte(`"resourceVersion"`)

func isServed(text []byte) bool { return bytes.Contains(text, servedSign) }

func skip[T any]() *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *T) error {
		_, err := decoder.ReadValue()
		return err
	})
}

// unmarshalTime is faster than metav1.Time's own, which calls encoding/json.
func unmarshalTime(decoder *jsontext.Decoder, t *metav1.Time) error {
	text, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	return t.Time.UnmarshalJSON(text)
}
