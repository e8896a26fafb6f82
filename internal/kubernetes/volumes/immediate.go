package volumes

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Controller binds the claims that do not wait for a pod: those of an Immediate class, and those of none. It follows one cluster.
type Controller struct {
	cluster *cluster.State
	seen    int
	options Options
	waiting []types.NamespacedName
	// open is nil until it is needed. It may have volumes that have been taken since.
	open []*v1.PersistentVolume
	// places has, by class, a node of each zone in which it provisions.
	places map[string][]*v1.Node
	drawn  map[types.NamespacedName][]*v1.PersistentVolume
}

// Options configure a Controller.
type Options struct {
	Seed int64
	// Dumped picks the claims that the cluster has already. One that is unbound has had its chance.
	Dumped func(*v1.PersistentVolumeClaim) bool
	// Templates stand for the nodes of a cluster that has none.
	Templates []*v1.Node
}

// NewController reads the cluster's claims.
func NewController(state *cluster.State, options Options) *Controller {
	c := &Controller{cluster: state, seen: state.Version(), options: options, places: map[string][]*v1.Node{}, drawn: map[types.NamespacedName][]*v1.PersistentVolume{}}
	for _, claim := range state.PersistentVolumeClaims.Each() {
		if claim.Spec.VolumeName == "" && !options.Dumped(claim) {
			c.waiting = append(c.waiting, kube.NameOf(claim))
		}
	}
	return c
}

// Step tries each new claim once. It gets a free volume that suits it, or else a new one if its class has a provisioner.
func (c *Controller) Step() {
	for _, change := range c.cluster.ChangesSince(c.seen) {
		if _, claim := cluster.Of[*v1.PersistentVolumeClaim](change); claim != nil && claim.Spec.VolumeName == "" {
			c.waiting = append(c.waiting, kube.NameOf(claim))
		}
	}
	for _, name := range c.waiting {
		claim := c.cluster.PersistentVolumeClaims.Get(name)
		if claim != nil && BindsAtOnce(c.cluster, claim) {
			c.bind(claim)
		}
	}
	c.waiting = nil
	c.seen = c.cluster.Version()
}

// Drawn has, for each claim whose zone was chance, all the volumes that it could have got.
func (c *Controller) Drawn() map[types.NamespacedName][]*v1.PersistentVolume { return c.drawn }

// BindsAtOnce is for an unbound claim that does not wait for its first pod.
func BindsAtOnce(state *cluster.State, claim *v1.PersistentVolumeClaim) bool {
	if claim.Spec.VolumeName != "" || claim.DeletionTimestamp != nil {
		return false
	}
	name := volume.GetPersistentVolumeClaimClass(claim)
	class := state.StorageClasses.Named(name)
	return name == "" || class != nil && ptr.Deref(class.VolumeBindingMode, "") != storagev1.VolumeBindingWaitForFirstConsumer
}

// HasProvisioner reports whether a new volume can be made for a claim.
func HasProvisioner(state *cluster.State, claim *v1.PersistentVolumeClaim) bool {
	class := state.StorageClasses.Named(volume.GetPersistentVolumeClaimClass(claim))
	return class != nil && class.Provisioner != "" && class.Provisioner != volume.NotSupportedProvisioner && claim.Spec.Selector == nil
}

func (c *Controller) bind(claim *v1.PersistentVolumeClaim) {
	if c.open == nil {
		c.open = Open(c.cluster)
	}
	c.open = slices.DeleteFunc(c.open, func(open *v1.PersistentVolume) bool {
		return IsTaken(c.cluster, c.cluster.PersistentVolumes.Named(open.Name))
	})
	if static, err := findMatching(claim, c.open); err == nil && static != nil {
		Bind(c.cluster, claim, static.DeepCopy())
		return
	}
	if !HasProvisioner(c.cluster, claim) {
		return
	}

	places := c.placesOf(c.cluster.StorageClasses.Named(volume.GetPersistentVolumeClaimClass(claim)))
	if len(places) == 0 {
		return
	}
	made := Provision(c.cluster, claim, places[c.draw(claim.Name)%uint64(len(places))])
	if slices.Contains(claim.Spec.AccessModes, v1.ReadWriteMany) && len(c.cluster.StorageClasses.Named(made.Spec.StorageClassName).AllowedTopologies) == 0 {
		made.Spec.NodeAffinity = nil // A shared file system is reached from every zone.
	}
	if made.Spec.NodeAffinity != nil && len(places) > 1 {
		for _, place := range places {
			c.drawn[kube.NameOf(claim)] = append(c.drawn[kube.NameOf(claim)], Provision(c.cluster, claim, place))
		}
	}
	Bind(c.cluster, claim, made)
}

// findMatching leaves out the volumes without the claim's access modes, which Kubernetes' function expects of a caller without a node.
func findMatching(claim *v1.PersistentVolumeClaim, open []*v1.PersistentVolume) (*v1.PersistentVolume, error) {
	usable := slices.DeleteFunc(slices.Clone(open), func(candidate *v1.PersistentVolume) bool { return !volume.CheckAccessModes(claim, candidate) })
	return volume.FindMatchingVolume(claim, usable, nil, nil, false, true)
}

// draw gives a StatefulSet's claims the zones in turn, and all claims of one replica the same zone, as the CSI provisioner does.
func (c *Controller) draw(claim string) uint64 {
	parts := strings.Split(claim, "-")
	ordinal, err := strconv.ParseUint(parts[len(parts)-1], 10, 32)
	if err == nil && len(parts) > 1 {
		claim = parts[len(parts)-2]
	}
	return uint64(crc32.ChecksumIEEE([]byte(claim))) + ordinal + uint64(uint32(c.options.Seed))
}

func (c *Controller) placesOf(class *storagev1.StorageClass) []*v1.Node {
	places, known := c.places[class.Name]
	if !known {
		places = allowedPlaces(class)
		if len(places) == 0 {
			places = oneInEachZone(c.cluster.Nodes.All())
		}
		if len(places) == 0 {
			places = oneInEachZone(c.options.Templates)
		}
		c.places[class.Name] = places
	}
	return places
}

// allowedPlaces has a node, of labels alone, for each topology that the class lists.
func allowedPlaces(class *storagev1.StorageClass) []*v1.Node {
	var places []*v1.Node
	for _, term := range class.AllowedTopologies {
		combinations := []labels.Set{{}}
		for _, requirement := range term.MatchLabelExpressions {
			var longer []labels.Set
			for _, value := range requirement.Values {
				for _, combination := range combinations {
					longer = append(longer, labels.Merge(combination, labels.Set{requirement.Key: value}))
				}
			}
			combinations = longer[:min(len(longer), mostPlaces)]
		}
		for _, combination := range combinations {
			places = append(places, &v1.Node{ObjectMeta: metav1.ObjectMeta{Labels: combination}})
		}
	}
	return places
}

// mostPlaces is more zones than any region has.
const mostPlaces = 64

func oneInEachZone(nodes []*v1.Node) []*v1.Node {
	byZone := map[string]*v1.Node{}
	for _, node := range nodes {
		zone := node.Labels[v1.LabelTopologyZone]
		byZone[zone] = cmp.Or(byZone[zone], node)
	}
	if len(byZone) > 1 {
		delete(byZone, "")
	}
	var places []*v1.Node
	for _, zone := range slices.Sorted(maps.Keys(byZone)) {
		places = append(places, byZone[zone])
	}
	return places
}
