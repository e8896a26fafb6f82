package live

import (
	"encoding/json"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// A server answers in JSON for a kind that has no protobuf, such as a custom resource.
const protobufOrJSON = runtime.ContentTypeProtobuf + ", " + runtime.ContentTypeJSON

var protobufs = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)

// fromProtobuf gives a page in protobuf the form that files have, so that it gets the same checks.
// Pods are cut down first, which leaves little to encode.
func fromProtobuf(body []byte) (text []byte, token string, err error) {
	list, kind, err := protobufs.Decode(body, nil, nil)
	if err != nil {
		return nil, "", err
	}
	page, err := meta.ListAccessor(list)
	if err != nil {
		return nil, "", err
	}
	list.GetObjectKind().SetGroupVersionKind(*kind)
	if pods, arePods := list.(*v1.PodList); arePods {
		for i := range pods.Items {
			pods.Items[i].ManagedFields = nil
			objects.SlimPod(&pods.Items[i])
		}
	}
	text, err = json.Marshal(list) // Kubernetes' tags are written for this library.
	return text, page.GetContinue(), err
}
