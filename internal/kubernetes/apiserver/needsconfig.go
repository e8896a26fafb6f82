package apiserver

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// configNeeds gathers ConfigMaps and Secrets. Kubernetes' own visitors do not tell which are optional.
type configNeeds struct {
	namespace string
	keys      []objectKey
}

// configsOf lists those without which a pod does not start.
func configsOf(spec *v1.PodSpec, namespace string) []objectKey {
	needs := &configNeeds{namespace: namespace}
	for _, secret := range spec.ImagePullSecrets {
		needs.add("Secret", secret.Name, nil)
	}
	for container := range kube.Containers(spec) {
		needs.addEnvironment(container)
	}
	for i := range spec.Volumes {
		needs.addVolume(&spec.Volumes[i])
	}
	return needs.keys
}

func (n *configNeeds) add(kind, name string, optional *bool) {
	if !ptr.Deref(optional, false) {
		n.keys = append(n.keys, objectKey{"", kind, n.namespace, name})
	}
}

func (n *configNeeds) addEnvironment(container *v1.Container) {
	for _, source := range container.EnvFrom {
		if ref := source.ConfigMapRef; ref != nil {
			n.add("ConfigMap", ref.Name, ref.Optional)
		}
		if ref := source.SecretRef; ref != nil {
			n.add("Secret", ref.Name, ref.Optional)
		}
	}
	for _, variable := range container.Env {
		source := ptr.Deref(variable.ValueFrom, v1.EnvVarSource{})
		if ref := source.ConfigMapKeyRef; ref != nil {
			n.add("ConfigMap", ref.Name, ref.Optional)
		}
		if ref := source.SecretKeyRef; ref != nil {
			n.add("Secret", ref.Name, ref.Optional)
		}
	}
}

func (n *configNeeds) addVolume(volume *v1.Volume) {
	if ref := volume.ConfigMap; ref != nil {
		n.add("ConfigMap", ref.Name, ref.Optional)
	}
	if ref := volume.Secret; ref != nil {
		n.add("Secret", ref.SecretName, ref.Optional)
	}
	for _, source := range ptr.Deref(volume.Projected, v1.ProjectedVolumeSource{}).Sources {
		if ref := source.ConfigMap; ref != nil {
			n.add("ConfigMap", ref.Name, ref.Optional)
		}
		if ref := source.Secret; ref != nil {
			n.add("Secret", ref.Name, ref.Optional)
		}
	}
}
