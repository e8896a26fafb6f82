package apiserver

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Target is an object to delete.
type Target struct {
	// Kind is as typed for kubectl. Namespace may be empty if the name is in only one.
	Kind, Namespace, Name string
}

var shortNames = map[string]string{
	"cj": "cronjob", "cm": "configmap", "deploy": "deployment", "ds": "daemonset", "hpa": "horizontalpodautoscaler",
	"limits": "limitrange", "no": "node", "ns": "namespace", "pc": "priorityclass", "pdb": "poddisruptionbudget", "po": "pod",
	"pv": "persistentvolume", "pvc": "persistentvolumeclaim", "quota": "resourcequota", "ro": "rollout", "rs": "replicaset",
	"sc": "storageclass", "so": "scaledobject", "sts": "statefulset", "svc": "service",
}

func (t Target) matches(entry *objects.Entry) bool {
	if entry.Object.GetName() != t.Name || t.Namespace != "" && t.Namespace != entry.Object.GetNamespace() {
		return false
	}
	typed, group, _ := strings.Cut(strings.ToLower(t.Kind), ".")
	plural, singular := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: entry.Kind})
	isKind := typed == plural.Resource || typed == singular.Resource || shortNames[typed] == singular.Resource
	return isKind && (group == "" || strings.HasSuffix(group, entry.Group))
}

// Find returns the objects that --delete names.
func Find(store *objects.Store, targets []Target) ([]*objects.Entry, error) {
	var found []*objects.Entry
	var errs []error
	for _, target := range targets {
		entry, err := target.find(store)
		if err != nil {
			errs = append(errs, fmt.Errorf("--delete %s: %w", path.Join(target.Kind, target.Namespace, target.Name), err))
		}
		found = append(found, entry)
	}
	return found, errors.Join(errs...)
}

func (t Target) find(store *objects.Store) (*objects.Entry, error) {
	var found *objects.Entry
	for _, entry := range store.Entries {
		switch {
		case !t.matches(entry):
		case !isDeletable(entry):
			return nil, errors.New("only a Kubernetes object other than a Node can be deleted; for nodes, give --drain or --lose-nodes")
		case found != nil:
			return nil, fmt.Errorf("that may be %s or %s; write KIND/NAMESPACE/NAME", found, entry)
		default:
			found = entry
		}
	}
	if found == nil {
		return nil, errors.New("the input has no such object")
	}
	return found, nil
}

func isDeletable(entry *objects.Entry) bool { return entry.Kind != "Node" && entry.Group != apis.Group }

// neverPruned marks what a deployment tool leaves on the cluster when its manifest goes.
var neverPruned = map[string]*regexp.Regexp{
	"helm.sh/resource-policy":           regexp.MustCompile(`^keep$`),
	"argocd.argoproj.io/sync-options":   regexp.MustCompile(`\bPrune=false\b`),
	"kustomize.toolkit.fluxcd.io/prune": regexp.MustCompile(`(?i)^disabled$`),
	objects.HelmHookAnnotation:          regexp.MustCompile(`.`),
}

// Pruned lists the manifests that --before has and --after lacks. It takes the store as it was read.
func Pruned(store *objects.Store) []*objects.Entry {
	var pruned []*objects.Entry
	for _, previous := range store.Previous {
		if !previous.FromCluster && isDeletable(previous) && !isStillWritten(previous, store) && !isNeverPruned(previous) {
			pruned = append(pruned, previous)
		}
	}
	return pruned
}

// isStillWritten is false if the store has nothing of that name, or only what the earlier manifest was laid over.
func isStillWritten(previous *objects.Entry, store *objects.Store) bool {
	entry := find(store, keyOf(previous))
	for beneath := previous.Replaced; beneath != nil; beneath = beneath.Replaced {
		if beneath == entry {
			return false
		}
	}
	isRestated := func(named *objects.Entry) bool { return !named.FromCluster && keyOf(named) == keyOf(previous) }
	return entry != nil || slices.ContainsFunc(store.NamesOnly, isRestated)
}

func isNeverPruned(entry *objects.Entry) bool {
	for annotation, pattern := range neverPruned {
		if pattern.MatchString(entry.Object.GetAnnotations()[annotation]) {
			return true
		}
	}
	return false
}

func find(store *objects.Store, key objectKey) *objects.Entry {
	return store.Find(key.group, key.kind, key.namespace, key.name)
}

// deletion is one call of Delete.
type deletion struct {
	store *objects.Store
	// gone has what is deleted, whether or not the store holds it.
	gone           sets.Set[objectKey]
	storageClasses []*storagev1.StorageClass
	diagnostics    *diag.List
}

// Delete returns the store without some objects, their dependents, and all that is in a deleted Namespace.
// It reports the pods that still need one of them.
func Delete(store *objects.Store, entries []*objects.Entry, diagnostics *diag.List) *objects.Store {
	if len(entries) == 0 {
		return store
	}
	d := &deletion{store: store, gone: sets.New[objectKey](), storageClasses: objects.All[*storagev1.StorageClass](store), diagnostics: diagnostics}
	for _, entry := range entries {
		d.gone.Insert(keyOf(entry))
	}
	d.collectGarbage()
	d.emptyNamespaces()
	for _, entry := range entries {
		d.checkAftermath(entry)
	}

	outcomes := map[*objects.Entry]*objects.Entry{}
	deleted := slices.Clone(store.Deleted)
	for _, entry := range store.Entries {
		if d.gone.Has(keyOf(entry)) {
			outcomes[entry] = nil
			deleted = append(deleted, entry)
		} else {
			d.checkNeeds(entry)
		}
	}
	remaining := store.With(outcomes)
	remaining.Deleted = deleted
	return remaining
}

// collectGarbage deletes each object whose owners are all gone, until there is none.
func (d *deletion) collectGarbage() {
	for count := 0; count < len(d.gone); {
		count = len(d.gone)
		for _, entry := range d.store.Entries {
			owners := entry.Object.GetOwnerReferences()
			stays := func(owner metav1.OwnerReference) bool { return !d.gone.Has(d.ownerKey(entry, &owner)) }
			if len(owners) > 0 && isDeletable(entry) && !slices.ContainsFunc(owners, stays) {
				d.gone.Insert(keyOf(entry))
			}
		}
	}
}

// ownerKey goes by names, since a manifest has no UID. A ReplicaSet that the input lacks is its Deployment's name, a dash and a hash.
func (d *deletion) ownerKey(entry *objects.Entry, owner *metav1.OwnerReference) objectKey {
	key := objectKey{schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group, owner.Kind, entry.Object.GetNamespace(), owner.Name}
	dash := strings.LastIndexByte(owner.Name, '-')
	if owner.Kind == "ReplicaSet" && dash > 0 && !d.gone.Has(key) && find(d.store, key) == nil {
		return objectKey{appsv1.GroupName, "Deployment", key.namespace, owner.Name[:dash]}
	}
	return key
}

// emptyNamespaces fails the workloads that go only because their Namespace does.
func (d *deletion) emptyNamespaces() {
	for _, entry := range d.store.Entries {
		namespace := entry.Object.GetNamespace()
		if !d.gone.Has(objectKey{kind: "Namespace", name: namespace}) || d.gone.Has(keyOf(entry)) || !isDeletable(entry) {
			continue
		}
		d.gone.Insert(keyOf(entry))
		if spec, _ := specOf(entry); spec != nil {
			subject := entry.Subject()
			d.diagnostics.AddNew(diag.StillNeeded.New(subject, "Namespace %s is deleted, and takes %s with it", namespace, subject.Name))
		}
	}
}

// remakers are the controllers that are simulated to replace what is deleted.
var remakers = sets.New("Deployment", "ReplicaSet", "StatefulSet", "Job")

// checkAftermath doubts a deletion to which a controller will react in a way that is not simulated.
func (d *deletion) checkAftermath(entry *objects.Entry) {
	doubt := func(consequence string) {
		d.diagnostics.Add(diag.DeletionNotSimulated.New(entry.Subject(), "%s is deleted, and it is not simulated that %s", entry, consequence))
	}
	if strings.HasPrefix(entry.Kind, "Machine") && entry.Raw() != nil {
		doubt("its nodes go too")
	}
	if instance := d.instanceOf(entry); instance != nil {
		doubt(instance.String() + " goes too")
	}
	owner := metav1.GetControllerOfNoCopy(entry.Object)
	if owner == nil {
		return
	}
	key := d.ownerKey(entry, owner)
	if !d.gone.Has(key) && (!remakers.Has(key.kind) || find(d.store, key) == nil) {
		doubt("its " + owner.Kind + " makes it again")
	}
}

// instanceOf is, for a CustomResourceDefinition, an object of its kind that is not deleted itself. Otherwise it is nil.
func (d *deletion) instanceOf(definition *objects.Entry) *objects.Entry {
	if definition.Kind != "CustomResourceDefinition" || definition.Raw() == nil {
		return nil
	}
	written := fieldsIn(definition.Raw().JSON)
	group, _, _ := unstructured.NestedString(written, "spec", "group")
	kind, _, _ := unstructured.NestedString(written, "spec", "names", "kind")
	for _, entry := range d.store.Entries {
		if entry.Group == group && entry.Kind == kind && !d.gone.Has(keyOf(entry)) {
			return entry
		}
	}
	return nil
}
