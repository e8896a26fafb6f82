package scheduler

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// volumeRules finds the rule of a pod's volumes. It reads each claim when it is first asked, and again after a change.
type volumeRules struct {
	cluster *cluster.State

	mu      sync.Mutex
	byClaim map[types.NamespacedName]claimRule
	// byOwner has the pods with ephemeral volumes, whose claims are dear to name and which each packing asks about again.
	byOwner map[*v1.Pod]*volumeRule
	byKey   map[string]*volumeRule
	key     []byte
	// storage is nil until it is needed.
	storage *storageFacts
}

// claimRule has no rule if only the plugins can judge the claim.
type claimRule struct {
	object *v1.PersistentVolumeClaim
	rule   *volumeRule
}

type storageFacts struct {
	// staticClasses have, or had, a volume that any new claim may take.
	staticClasses map[string]bool
	// attachments counts them by node.
	attachments map[string]int
	// needsDrivers means that some driver keeps pods off the nodes that lack it.
	needsDrivers bool
}

// of is nil if only the plugins can judge one of the pod's volumes.
func (r *volumeRules) of(pod *v1.Pod) *volumeRule {
	r.mu.Lock()
	defer r.mu.Unlock()
	if rule, known := r.byOwner[pod]; known {
		return rule
	}
	rule := r.ofVolumes(pod)
	if kube.HasEphemeralVolume(&pod.Spec) {
		if r.byOwner == nil {
			r.byOwner = map[*v1.Pod]*volumeRule{}
		}
		r.byOwner[pod] = rule
	}
	return rule
}

func (r *volumeRules) ofVolumes(pod *v1.Pod) *volumeRule {
	var all *volumeRule
	for i := range pod.Spec.Volumes {
		source := &pod.Spec.Volumes[i]
		if !kube.AffectsScheduling(source) || source.CSI != nil || source.NFS != nil {
			continue
		}
		claim := r.ofClaim(claimName(pod, source))
		if claim.rule == nil || source.Ephemeral != nil && ephemeral.VolumeIsForPod(pod, claim.object) != nil {
			return nil
		}
		all = r.join(all, claim.rule)
	}
	if all == nil {
		return r.shared(nil, func() *volumeRule { return &volumeRule{} })
	}
	return all
}

func claimName(pod *v1.Pod, source *v1.Volume) types.NamespacedName {
	return types.NamespacedName{Namespace: pod.Namespace, Name: kube.ClaimName(pod, source)}
}

func (r *volumeRules) join(first, second *volumeRule) *volumeRule {
	if first == nil {
		return second
	}
	r.key = fingerprint.Int(fingerprint.Int(append(r.key[:0], 'j'), first.id), second.id)
	return r.shared(r.key, func() *volumeRule {
		return &volumeRule{
			bound:       slices.Concat(first.bound, second.bound),
			provisioned: slices.Concat(first.provisioned, second.provisioned),
			claims:      first.claims + second.claims,
			exclusive:   first.exclusive || second.exclusive,
			namesHosts:  first.namesHosts || second.namesHosts,
		}
	})
}

// shared is the rule of a key. build may return nil.
func (r *volumeRules) shared(key []byte, build func() *volumeRule) *volumeRule {
	rule, known := r.byKey[string(key)]
	if known {
		return rule
	}
	if r.byKey == nil {
		r.byKey = map[string]*volumeRule{}
	}
	rule = build()
	r.byKey[string(key)] = rule
	if rule != nil {
		rule.id = len(r.byKey)
	}
	return rule
}

func (r *volumeRules) ofClaim(name types.NamespacedName) claimRule {
	found, known := r.byClaim[name]
	if known {
		return found
	}
	claim := r.cluster.PersistentVolumeClaims.Get(name)
	found.object = claim
	switch {
	case claim == nil || claim.DeletionTimestamp != nil || claim.Status.Phase == v1.ClaimLost || r.facts().needsDrivers:
	case claim.Spec.VolumeName == "":
		found.rule = r.ofNewClaim(claim)
	case metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted):
		found.rule = r.ofBoundClaim(claim)
	}
	if r.byClaim == nil {
		r.byClaim = map[types.NamespacedName]claimRule{}
	}
	r.byClaim[name] = found
	return found
}

// zoneLabels are those by which VolumeZone ties a volume to nodes.
var zoneLabels = []string{v1.LabelTopologyZone, v1.LabelTopologyRegion, v1.LabelFailureDomainBetaZone, v1.LabelFailureDomainBetaRegion}

// ofBoundClaim leaves to the plugins the in-tree disks, which they translate node by node.
func (r *volumeRules) ofBoundClaim(claim *v1.PersistentVolumeClaim) *volumeRule {
	bound := r.cluster.PersistentVolumes.Named(claim.Spec.VolumeName)
	if bound == nil || slices.ContainsFunc(zoneLabels, func(key string) bool { return metav1.HasLabel(bound.ObjectMeta, key) }) {
		return nil
	}
	if source := &bound.Spec; source.CSI == nil && source.Local == nil && source.NFS == nil && source.HostPath == nil {
		return nil
	}
	required := ptr.Deref(bound.Spec.NodeAffinity, v1.VolumeNodeAffinity{}).Required
	r.key = fingerprint.Bool(append(r.key[:0], 'b'), isExclusive(claim))
	if required != nil {
		r.key = fingerprint.Message(r.key, required)
	}
	return r.shared(r.key, func() *volumeRule {
		rule := &volumeRule{claims: 1, exclusive: isExclusive(claim)}
		if required == nil {
			return rule
		}
		selector, err := nodeaffinity.NewNodeSelector(required)
		if err != nil || slices.ContainsFunc(required.NodeSelectorTerms, func(term v1.NodeSelectorTerm) bool { return len(term.MatchFields) > 0 }) {
			return nil
		}
		rule.bound = append(rule.bound, selector)
		rule.namesHosts = slices.ContainsFunc(required.NodeSelectorTerms, termNamesHosts)
		return rule
	})
}

// ofNewClaim is for one that waits for its pod, and can then only be provisioned.
func (r *volumeRules) ofNewClaim(claim *v1.PersistentVolumeClaim) *volumeRule {
	class := r.cluster.StorageClasses.Named(volume.GetPersistentVolumeClaimClass(claim))
	if class == nil || ptr.Deref(class.VolumeBindingMode, "") != storagev1.VolumeBindingWaitForFirstConsumer {
		return nil
	}
	if class.Provisioner == "" || class.Provisioner == volume.NotSupportedProvisioner || r.facts().staticClasses[class.Name] {
		return nil
	}
	if driver := r.cluster.CSIDrivers.Named(class.Provisioner); driver != nil && ptr.Deref(driver.Spec.StorageCapacity, false) {
		return nil
	}
	if metav1.HasAnnotation(claim.ObjectMeta, volume.AnnSelectedNode) || len(r.cluster.VolumesFor(kube.NameOf(claim))) > 0 {
		return nil
	}
	r.key = fingerprint.Bool(append(r.key[:0], 'n'), isExclusive(claim))
	r.key = fingerprint.List(r.key, class.AllowedTopologies)
	return r.shared(r.key, func() *volumeRule {
		return &volumeRule{
			provisioned: [][]v1.TopologySelectorTerm{class.AllowedTopologies},
			claims:      1,
			exclusive:   isExclusive(claim),
			namesHosts:  slices.ContainsFunc(class.AllowedTopologies, topologyNamesHosts),
		}
	})
}

func isExclusive(claim *v1.PersistentVolumeClaim) bool {
	return slices.Contains(claim.Spec.AccessModes, v1.ReadWriteOncePod)
}

func topologyNamesHosts(term v1.TopologySelectorTerm) bool {
	return slices.ContainsFunc(term.MatchLabelExpressions, func(r v1.TopologySelectorLabelRequirement) bool { return r.Key == v1.LabelHostname })
}

func (r *volumeRules) attachedTo(node string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.facts().attachments[node]
}

// facts needs r.mu.
func (r *volumeRules) facts() *storageFacts {
	if r.storage != nil {
		return r.storage
	}
	r.storage = &storageFacts{staticClasses: map[string]bool{}, attachments: map[string]int{}}
	for _, given := range r.cluster.PersistentVolumes.Each() {
		r.storage.addVolume(given)
	}
	for _, attachment := range r.cluster.VolumeAttachments.Each() {
		r.storage.attachments[attachment.Spec.NodeName]++
	}
	for _, driver := range r.cluster.CSIDrivers.Each() {
		r.storage.needsDrivers = r.storage.needsDrivers || ptr.Deref(driver.Spec.PreventPodSchedulingIfMissing, false)
	}
	return r.storage
}

func (f *storageFacts) addVolume(given *v1.PersistentVolume) {
	if given.Spec.ClaimRef == nil {
		f.staticClasses[volume.GetPersistentVolumeClass(given)] = true
	}
}

func (r *volumeRules) follow(change cluster.Change) {
	r.byOwner = nil
	switch object := change.After.(type) {
	case *v1.PersistentVolumeClaim:
		delete(r.byClaim, kube.NameOf(object))
	case *v1.PersistentVolume:
		if claim := object.Spec.ClaimRef; claim != nil && change.Before == nil {
			delete(r.byClaim, types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name})
			return
		}
		r.byClaim = nil
		if r.storage != nil {
			r.storage.addVolume(object)
		}
	case *storagev1.StorageClass, *storagev1.CSIDriver, *storagev1.VolumeAttachment:
		r.byClaim = nil
		r.storage = nil
	}
}
