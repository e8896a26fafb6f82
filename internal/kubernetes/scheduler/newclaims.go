package scheduler

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// newClaim is a volume claim that has no volume yet. The plugins read its content, and not its name.
type newClaim struct {
	object  *v1.PersistentVolumeClaim
	content []byte
}

// newClaims leaves out those that a volume names, and those that one pod can take from another.
// It is built when it is first asked, and then follows each change.
type newClaims struct {
	once   sync.Once
	byName map[types.NamespacedName]newClaim
}

func (n *newClaims) get(state *cluster.State, name types.NamespacedName) newClaim {
	n.once.Do(func() {
		n.byName = map[types.NamespacedName]newClaim{}
		for _, claim := range state.PersistentVolumeClaims.Each() {
			n.add(state, claim)
		}
	})
	return n.byName[name]
}

func (n *newClaims) add(state *cluster.State, claim *v1.PersistentVolumeClaim) {
	if claim.Spec.VolumeName != "" || claim.DeletionTimestamp != nil {
		return
	}
	name := kube.NameOf(claim)
	if slices.Contains(claim.Spec.AccessModes, v1.ReadWriteOncePod) || len(state.VolumesFor(name)) > 0 {
		return
	}
	content := fingerprint.Message(nil, &claim.Spec)
	content = fingerprint.String(content, string(claim.Status.Phase))
	content = fingerprint.Labels(content, claim.Annotations, "")
	n.byName[name] = newClaim{claim, content}
}

func (n *newClaims) update(state *cluster.State, name types.NamespacedName) {
	if n.byName == nil {
		return
	}
	delete(n.byName, name)
	if claim := state.PersistentVolumeClaims.Get(name); claim != nil {
		n.add(state, claim)
	}
}

func (n *newClaims) volumeChanged(state *cluster.State, change cluster.Change) {
	before, after := cluster.Of[*v1.PersistentVolume](change)
	for _, volume := range []*v1.PersistentVolume{before, after} {
		if volume != nil && volume.Spec.ClaimRef != nil {
			n.update(state, types.NamespacedName{Namespace: volume.Spec.ClaimRef.Namespace, Name: volume.Spec.ClaimRef.Name})
		}
	}
}
