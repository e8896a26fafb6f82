package objects

import (
	"cmp"

	"github.com/go-json-experiment/json"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// keepName notes which object was passed over, and nothing of what it holds.
func (in *inspection) keepName(t manifest.TypeMeta) {
	if t.Kind == "Event" { // A dump may have very many, and no change has any.
		return
	}
	var object struct {
		Metadata struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
			UID       string `json:"uid"`
			// Annotations may say that a manifest's object is never pruned.
			Annotations map[string]any `json:"annotations"`
		} `json:"metadata"`
	}
	_ = json.Unmarshal(in.source.JSON, &object, lenient) // Whatever it has is enough.
	given := object.Metadata
	in.nameOnly = &Entry{
		Object:      &metav1.ObjectMeta{Name: given.Name, Namespace: cmp.Or(given.Namespace, in.decoder.namespace, metav1.NamespaceDefault)},
		Group:       schema.FromAPIVersionAndKind(t.APIVersion, t.Kind).Group,
		Kind:        t.Kind,
		At:          in.source.Position,
		FromCluster: given.UID != "",
	}
	if in.nameOnly.FromCluster {
		return
	}
	for key, value := range given.Annotations {
		if text, isText := value.(string); isText && key != v1.LastAppliedConfigAnnotation { // That one repeats the data.
			metav1.SetMetaDataAnnotation(in.nameOnly.Object.(*metav1.ObjectMeta), key, text)
		}
	}
}
