package nodegroups

import (
	"cmp"
	"path"
	"slices"

	"github.com/go-json-experiment/json"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// The API groups of Cluster API's core kinds, and of OpenShift's version of them.
const (
	ClusterAPIGroup = "cluster.x-k8s.io"
	OpenShiftGroup  = "machine.openshift.io"
)

const (
	// The two sizes follow the name of the object's API group.
	minSizeAnnotation   = "/cluster-api-autoscaler-node-group-min-size"
	maxSizeAnnotation   = "/cluster-api-autoscaler-node-group-max-size"
	ownerNameAnnotation = ClusterAPIGroup + "/owner-name"
	pausedAnnotation    = ClusterAPIGroup + "/paused"
	capacityPrefix      = "capacity.cluster-autoscaler.kubernetes.io/"
)

// Scalable is what the autoscaler reads of the spec of a MachineDeployment, MachineSet or MachinePool.
type Scalable struct {
	Spec struct {
		ClusterName string `json:"clusterName,omitempty"`
		Replicas    *int32 `json:"replicas,omitempty"`
		Template    struct {
			Spec struct {
				Metadata struct {
					Labels map[string]string `json:"labels,omitempty"`
				} `json:"metadata,omitzero"`
				InfrastructureRef struct {
					Kind string `json:"kind"`
					Name string `json:"name"`
				} `json:"infrastructureRef,omitzero"`
				Taints []v1.Taint `json:"taints,omitempty"`
			} `json:"spec,omitzero"`
		} `json:"template,omitzero"`
	} `json:"spec"`
}

// IsScalable reports whether an object is of a Cluster API kind that can be a node group.
func IsScalable(entry *objects.Entry) bool {
	return (entry.Group == ClusterAPIGroup || entry.Group == OpenShiftGroup) && slices.Contains([]string{"MachineDeployment", "MachineSet", "MachinePool"}, entry.Kind)
}

func listClusterAPI(f *finder) error {
	filters, err := parseDiscovery(f.settings.AutoDiscovery)
	if err != nil {
		return err
	}
	var problems manifest.Problems
	for raw, entry := range objects.Each[*objects.Raw](f.store) {
		if !IsScalable(entry) {
			continue
		}
		namespace := cmp.Or(raw.Namespace, metav1.NamespaceDefault)
		id := path.Join(entry.Kind, namespace, raw.Name)
		owner := slices.IndexFunc(raw.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "MachineDeployment" })
		if owner >= 0 { // It has a copy of its owner's annotations, and is no group of its own.
			f.deploymentOf[id] = path.Join("MachineDeployment", namespace, raw.OwnerReferences[owner].Name)
			continue
		}
		f.complete = true
		if f.foundNone && entry.FromCluster && entry.Replaced == nil { // The autoscaler has passed it over as it is.
			continue
		}
		reader := &scalableReader{entry: entry, annotations: raw.Annotations, release: f.settings.Release(), defaultArch: f.settings.DefaultArch}
		f.readScalable(id, raw, filters, reader)
		for _, problem := range reader.problems {
			if entry.FromCluster { // The cluster already runs with it, and the user may be unable to change it.
				f.diagnostics.Add(diag.TemplateAssumed.New(diag.NodeGroup(id), "%v; it is ignored", problem))
			} else {
				problems = append(problems, problem)
			}
		}
	}
	return problems.Err()
}

func (f *finder) readScalable(id string, raw *objects.Raw, filters discoveryFilters, r *scalableReader) {
	var scalable Scalable
	if err := json.Unmarshal(raw.JSON, &scalable); err != nil {
		field, message := objects.DescribeError(err)
		r.problems = append(r.problems, r.entry.Problemf(field, "%s", message))
	}
	if !filters.allow(raw, scalable.Spec.ClusterName) {
		r.problems = nil // They are another autoscaler's concern.
		return
	}
	least := r.count(r.entry.Group + minSizeAnnotation)
	most := r.count(r.entry.Group + maxSizeAnnotation)
	if most == 0 {
		return
	}
	if least > most {
		r.refuse(r.entry.Group+minSizeAnnotation, "is above the maximum size")
		return
	}
	if paused := metav1.HasAnnotation(raw.ObjectMeta, pausedAnnotation); paused && !r.release.Has(releases.ClusterAPIPause) {
		problem := r.entry.Problemf("", "is paused, so no machine will come for it, though release %s still raises its size", r.release)
		f.diagnostics.Add(diag.NoNodeMayCome.New(diag.NodeGroup(id), "%v", problem))
	} else if paused {
		f.diagnostics.Add(r.entry.Diagnose(diag.Simulated, "", "is paused, so it does not grow"))
		f.groups = slices.DeleteFunc(f.groups, func(group *Group) bool { return group.ID == id }) // A status from before the pause lists it.
		delete(f.byKey, id)
		return
	}
	group := f.group(id)
	group.MinSize = least
	group.MaxSize = most
	group.sized = true
	f.readOptions(group, &optionSource{values: raw.Annotations, prefix: r.entry.Group + optionAnnotation})
	if replicas := scalable.Spec.Replicas; replicas != nil {
		group.target = new(max(0, int(*replicas)))
	}
	infrastructure, found := f.infrastructureOf(raw, &scalable)
	group.Info.Template = r.template(id, &scalable, infrastructure)
	if ref := scalable.Spec.Template.Spec.InfrastructureRef; !found && ref.Name != "" && group.Info.Template == nil && group.TargetSize() == 0 {
		f.diagnostics.Add(r.entry.Diagnose(diag.Examined, "", "may get its capacity from %s %s, which is not in the input; that is read from files only", ref.Kind, ref.Name))
	}
}

func ownerKind(node *v1.Node) string {
	return cmp.Or(node.Annotations[ClusterAPIGroup+"/owner-kind"], "MachineSet")
}

// groupByOwner follows a node's annotations to its MachineSet, and on to the MachineDeployment.
func (f *finder) groupByOwner(node *v1.Node) *Group {
	if machine := node.Annotations[OpenShiftGroup+"/machine"]; machine != "" { // NAMESPACE/NAME, after its MachineSet.
		return f.byKey["MachineSet/"+withoutHash(machine)]
	}
	owner := node.Annotations[ownerNameAnnotation]
	kind := ownerKind(node)
	if owner == "" {
		return nil
	}
	within := func(namespace string) *Group {
		id := path.Join(kind, namespace, owner)
		if f.byKey[id] != nil || kind != "MachineSet" {
			return f.byKey[id]
		}
		// Without the MachineSet, its name is enough: the MachineDeployment's name and a hash.
		return f.byKey[cmp.Or(f.deploymentOf[id], path.Join("MachineDeployment", namespace, withoutHash(owner)))]
	}
	if namespace := node.Annotations[ClusterAPIGroup+"/cluster-namespace"]; namespace != "" {
		return within(namespace)
	}
	for _, listed := range f.groups {
		if group := within(path.Base(path.Dir(listed.ID))); group != nil {
			return group
		}
	}
	return nil
}
