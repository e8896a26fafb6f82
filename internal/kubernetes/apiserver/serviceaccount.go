package apiserver

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// serviceAccount only looks the account up. Kubernetes' plugin would ask a client, and wait, for one that is missing.
func (p *admissionPlugins) serviceAccount() admissionStep {
	listed := p.isDump && p.described.Has("ServiceAccount")
	accounts := sets.New[types.NamespacedName]()
	for account := range objects.Each[*v1.ServiceAccount](p.store) {
		accounts.Insert(accountKey(account.Namespace, account.Name))
	}
	return admissionStep{
		plugin:   "ServiceAccount",
		concerns: func(request PodRequest, _ *v1.PodSpec) bool { return listed && request.Template != nil },
		mutate: func(request PodRequest, _ *core.Pod) error {
			name := objects.ServiceAccountOf(&request.Template.Spec)
			key := accountKey(request.Namespace, name)
			if name == "" || key == accountKey(request.Namespace, "default") || accounts.Has(key) {
				return nil
			}
			return fmt.Errorf("error looking up service account %s/%s: serviceaccount %q not found", request.Namespace, name, name)
		},
	}
}

// accountKey goes by a digest, which is all that a captured template has of the name.
func accountKey(namespace, name string) types.NamespacedName {
	return types.NamespacedName{Namespace: namespace, Name: objects.ImageDigest(name)}
}
