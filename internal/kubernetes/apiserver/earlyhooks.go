package apiserver

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// referencesTo says, by kind, whether a pod cannot run without the object of some name.
var referencesTo = map[string]func(spec *v1.PodSpec, name string) bool{
	"ServiceAccount": func(spec *v1.PodSpec, name string) bool {
		return name != "default" && objects.ImageDigest(objects.ServiceAccountOf(spec)) == objects.ImageDigest(name)
	},
	"PriorityClass":         func(spec *v1.PodSpec, name string) bool { return spec.PriorityClassName == name },
	"RuntimeClass":          func(spec *v1.PodSpec, name string) bool { return ptr.Equal(spec.RuntimeClassName, &name) },
	"ConfigMap":             needsConfig("ConfigMap"),
	"Secret":                needsConfig("Secret"),
	"PersistentVolumeClaim": kube.MountsClaim,
	"StorageClass": func(spec *v1.PodSpec, name string) bool {
		return slices.ContainsFunc(spec.Volumes, func(v v1.Volume) bool {
			return v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil && ptr.Equal(v.Ephemeral.VolumeClaimTemplate.Spec.StorageClassName, &name)
		})
	},
	"ResourceClaim": func(spec *v1.PodSpec, name string) bool {
		return slices.ContainsFunc(spec.ResourceClaims, func(c v1.PodResourceClaim) bool { return ptr.Equal(c.ResourceClaimName, &name) })
	},
	"ResourceClaimTemplate": func(spec *v1.PodSpec, name string) bool {
		return slices.ContainsFunc(spec.ResourceClaims, func(c v1.PodResourceClaim) bool { return ptr.Equal(c.ResourceClaimTemplateName, &name) })
	},
}

func needsConfig(kind string) func(*v1.PodSpec, string) bool {
	return func(spec *v1.PodSpec, name string) bool {
		return slices.Contains(configsOf(spec, ""), objectKey{kind: kind, name: name})
	}
}

// ruleKinds decide whether any pod of a namespace is admitted.
var ruleKinds = []string{"Namespace", "LimitRange", "ResourceQuota"}

// CheckEarlyHooks reports those that need something of the manifests which are applied only after them.
func (a *Admitter) CheckEarlyHooks() {
	hooks := a.earlyHooks()
	if len(hooks) == 0 {
		return
	}

	var later []*objects.Entry
	earlierRules := map[*objects.Entry]*objects.Entry{}
	for _, entry := range a.store.Entries {
		isRule := slices.Contains(ruleKinds, entry.Kind)
		switch deployed := entry.Deployed(); {
		case !entry.FollowsEarlyHooks():
		case referencesTo[entry.Kind] != nil && !isConfig(entry) && !deployed.FromCluster:
			later = append(later, entry)
		case isRule && deployed.FromCluster:
			earlierRules[entry] = deployed
		case isRule && entry.Kind != "Namespace" && a.plugins().described.Has(entry.Kind):
			earlierRules[entry] = nil
		}
	}

	for _, hook := range hooks {
		a.checkReferences(hook, later)
	}
	if len(earlierRules) > 0 {
		a.checkEarlierRules(hooks, a.store.With(earlierRules))
	}
}

// DoubtHookConfigs is CheckEarlyHooks for ConfigMaps and Secrets. It stands alone because a capture has neither, and so stores the answer.
func DoubtHookConfigs(store *objects.Store) (doubts diag.List) {
	a := NewAdmitter(store, &doubts)
	hooks := a.earlyHooks()
	if len(hooks) == 0 {
		return nil
	}

	var later []*objects.Entry
	for _, entry := range slices.Concat(store.Entries, store.NamesOnly) {
		if isConfig(entry) && entry.FollowsEarlyHooks() && !entry.Deployed().FromCluster {
			later = append(later, entry)
		}
	}
	for _, hook := range hooks {
		a.checkReferences(hook, later)
	}
	return doubts
}

func isConfig(entry *objects.Entry) bool { return entry.Kind == "ConfigMap" || entry.Kind == "Secret" }

// earlyHooks are those that run. Without a dump, nothing tells what they find.
func (a *Admitter) earlyHooks() (hooks []*objects.Entry) {
	for _, entry := range a.store.Entries {
		if entry.IsEarlyHook() && (entry.RunsAgain || entry.Written != nil) && !a.runsAfterInstall(entry) {
			hooks = append(hooks, entry)
		}
	}
	if len(hooks) == 0 || !a.plugins().isDump {
		return nil
	}
	return hooks
}

// runsAfterInstall is for a hook that comes first only in an upgrade, where nothing shows that the release is installed.
func (a *Admitter) runsAfterInstall(hook *objects.Entry) bool {
	if !hook.IsEarlyOnlyInUpgrade() || len(a.store.Previous) > 0 {
		return false
	}
	return !slices.ContainsFunc(a.store.Entries, func(entry *objects.Entry) bool {
		return entry.IsManifest() && entry.Deployed().FromCluster && entry.Object.GetNamespace() == hook.Object.GetNamespace()
	})
}

func templateOfHook(hook *objects.Entry) *v1.PodTemplateSpec {
	if hook.Written != nil {
		return hook.Written
	}
	return objects.TemplateOf(hook.Object)
}

func (a *Admitter) checkReferences(hook *objects.Entry, later []*objects.Entry) {
	namespace := hook.Object.GetNamespace()
	for _, entry := range later {
		inReach := entry.Object.GetNamespace() == "" || entry.Object.GetNamespace() == namespace
		switch {
		case !inReach || !referencesTo[entry.Kind](&templateOfHook(hook).Spec, entry.Object.GetName()):
		case a.plugins().described.Has(entry.Kind) && !isConfig(entry): // A dump has only some of those.
			a.diagnostics.Add(hook.Diagnose(diag.NotCreated, "", "is a pre-hook, and needs %s, which is applied only after it", entry).On(entry.String()))
		case !a.seemsInstalled(entry):
			a.diagnostics.Add(hook.Diagnose(diag.AdmissionUnknown, "",
				"is a pre-hook, and needs %s, which is applied only after it; the dump lacks that kind, so it may not exist yet", entry).On(entry.String()))
		}
	}
}

// seemsInstalled is for a kind that the dump lacks. The earlier side of a diff has the object, or something in the dump uses it.
func (a *Admitter) seemsInstalled(object *objects.Entry) bool {
	isSame := func(entry *objects.Entry) bool { return keyOf(entry) == keyOf(object) }
	isDumped := func(entry *objects.Entry) bool { return entry.FromCluster && isSame(entry) }
	if slices.ContainsFunc(a.store.Previous, isSame) || slices.ContainsFunc(a.store.NamesOnly, isDumped) {
		return true
	}
	namespace := object.Object.GetNamespace()
	return slices.ContainsFunc(a.store.Entries, func(entry *objects.Entry) bool {
		deployed := entry.Deployed()
		spec, _ := specOf(deployed)
		inReach := namespace == "" || namespace == entry.Object.GetNamespace()
		return deployed.FromCluster && spec != nil && inReach && referencesTo[object.Kind](spec, object.Object.GetName())
	})
}

// checkEarlierRules admits a pod of each hook to the cluster as it is before the change.
func (a *Admitter) checkEarlierRules(hooks []*objects.Entry, earlier *objects.Store) {
	admitter := NewAdmitter(earlier, &diag.List{})
	for _, hook := range hooks {
		request := PodRequest{Namespace: hook.Object.GetNamespace(), Template: templateOfHook(hook)}
		now := a.WithDiagnostics(&diag.List{}).denialBesideDump(request, hook)
		denial := admitter.denialBesideDump(request, hook)
		if denial.Refuses() && !now.Refuses() {
			a.diagnostics.Add(hook.Diagnose(diag.NotCreated, "",
				"is a pre-hook, so it runs before the other manifests are applied, and the admission plugin %s refuses it then: %s", denial.Plugin, denial.Message))
		}
	}
}

// denialBesideDump charges the quotas with the dump's pods, less those of the hook's last run.
func (a *Admitter) denialBesideDump(request PodRequest, hook *objects.Entry) Denial {
	admitted, err := a.FromTemplate(request, hook)
	if err != nil || admitted.Denial.Refuses() { // An error is reported when its pods are made.
		return admitted.Denial
	}
	var quotas Quotas
	for _, quota := range a.plugins().quotas[request.Namespace] {
		quotas.Add(quota)
	}
	for pod, entry := range objects.Each[*v1.Pod](a.store) {
		if entry.FromCluster && pod.Namespace == request.Namespace && pod.DeletionTimestamp == nil && kube.Workload(pod) != hook.Name() {
			quotas.Charge(pod)
		}
	}
	return quotas.Denial(admitted.Pod)
}
