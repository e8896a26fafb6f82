package objects

import (
	"sync"

	resourceapi "k8s.io/api/resource/v1"
	resourcev1beta1 "k8s.io/api/resource/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/kubernetes/pkg/apis/resource"
	v1conversion "k8s.io/kubernetes/pkg/apis/resource/v1"
	v1beta1conversion "k8s.io/kubernetes/pkg/apis/resource/v1beta1"
)

var deviceScheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(resource.AddToScheme(scheme))
	utilruntime.Must(v1conversion.AddToScheme(scheme))
	utilruntime.Must(v1beta1conversion.AddToScheme(scheme))
	return scheme
})

// unmarshalAsCurrent decodes an object as the first version of its kind.
// Only resource.k8s.io/v1beta1 has its fields in other places, and needs converting.
func (in *inspection) unmarshalAsCurrent(k *kind) (metav1.Object, bool) {
	object := k.empty()
	if isCustom(object) || in.source.Type().APIVersion != resourcev1beta1.SchemeGroupVersion.String() {
		return object, in.unmarshal(object, k)
	}

	oldKind := *k
	oldKind.empty = func() metav1.Object {
		empty, _ := deviceScheme().New(resourcev1beta1.SchemeGroupVersion.WithKind(k.name)) // It has each device kind of our table.
		return empty.(metav1.Object)
	}
	old := oldKind.empty()
	if !in.unmarshal(old, &oldKind) {
		return nil, false
	}

	current, err := upgradeDevices(old.(runtime.Object))
	if err != nil {
		in.refuse("", err.Error())
		return nil, false
	}
	return current.(metav1.Object), true
}

// upgradeDevices goes through the internal version, as an API server does.
func upgradeDevices(old runtime.Object) (runtime.Object, error) {
	internal, err := deviceScheme().ConvertToVersion(old, resource.SchemeGroupVersion)
	if err != nil {
		return nil, err
	}
	return deviceScheme().ConvertToVersion(internal, resourceapi.SchemeGroupVersion)
}
