package live

import "github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"

// Group is the resources that are read from one API group.
type Group struct {
	Name string
	// Versions are those that we can read, the best first.
	Versions  []string
	Resources []string
	// AddOn groups are missing from most clusters, which is not worth a warning.
	AddOn bool
	// Recent groups are built in, but older clusters lack them.
	Recent bool
}

// Groups is all that is read, but for the autoscaler's two ConfigMaps. Nodes come before pods, as in a dump.
// The documented kubectl commands and the ClusterRole are generated from it.
var Groups = []Group{
	{Name: "", Versions: []string{"v1"}, Resources: []string{
		"nodes", "pods", "namespaces", "limitranges", "resourcequotas", "persistentvolumes", "persistentvolumeclaims", "podtemplates", "services",
		"replicationcontrollers",
	}},
	{Name: "apps", Versions: []string{"v1"}, Resources: []string{"daemonsets", "deployments", "replicasets", "statefulsets"}},
	{Name: "batch", Versions: []string{"v1"}, Resources: []string{"jobs", "cronjobs"}},
	{Name: "autoscaling", Versions: []string{"v2", "v1"}, Resources: []string{"horizontalpodautoscalers"}},
	{Name: "policy", Versions: []string{"v1"}, Resources: []string{"poddisruptionbudgets"}},
	{Name: "scheduling.k8s.io", Versions: []string{"v1"}, Resources: []string{"priorityclasses"}},
	{Name: "node.k8s.io", Versions: []string{"v1"}, Resources: []string{"runtimeclasses"}},
	{Name: "storage.k8s.io", Versions: []string{"v1"}, Resources: []string{
		"storageclasses", "csinodes", "csidrivers", "csistoragecapacities", "volumeattachments",
	}},
	{Name: "resource.k8s.io", Recent: true, Versions: []string{"v1", "v1beta2", "v1beta1"}, Resources: []string{
		"deviceclasses", "resourceslices", "resourceclaims", "resourceclaimtemplates",
	}},
	{Name: nodegroups.ClusterAPIGroup, AddOn: true, Versions: []string{"v1beta2", "v1beta1"}, Resources: []string{
		"machinedeployments", "machinesets", "machinepools",
	}},
	{Name: nodegroups.OpenShiftGroup, AddOn: true, Versions: []string{"v1beta1"}, Resources: []string{"machinesets"}},
	{Name: "kueue.x-k8s.io", AddOn: true, Versions: []string{"v1beta2", "v1beta1", "v1alpha1"}, Resources: []string{
		"resourceflavors", "cohorts", "clusterqueues", "localqueues", "workloadpriorityclasses", "admissionchecks", "provisioningrequestconfigs", "workloads",
		"topologies",
	}},
	{Name: "autoscaling.x-k8s.io", AddOn: true, Versions: []string{"v1", "v1beta1", "v1alpha1"}, Resources: []string{
		"provisioningrequests", "capacitybuffers", "capacityquotas",
	}},
	{Name: "argoproj.io", AddOn: true, Versions: []string{"v1alpha1"}, Resources: []string{"rollouts"}},
	{Name: "ray.io", AddOn: true, Versions: []string{"v1"}, Resources: []string{"rayclusters", "rayjobs"}},
	{Name: "jobset.x-k8s.io", AddOn: true, Versions: []string{"v1alpha2"}, Resources: []string{"jobsets"}},
	{Name: "leaderworkerset.x-k8s.io", AddOn: true, Versions: []string{"v1"}, Resources: []string{"leaderworkersets"}},
	{Name: "kubeflow.org", AddOn: true, Versions: []string{"v1"}, Resources: []string{"pytorchjobs"}},
	{Name: "monitoring.coreos.com", AddOn: true, Versions: []string{"v1"}, Resources: []string{"prometheuses", "alertmanagers"}},
	{Name: "keda.sh", AddOn: true, Versions: []string{"v1alpha1"}, Resources: []string{"scaledobjects", "scaledjobs"}},
	{Name: "postgresql.cnpg.io", AddOn: true, Versions: []string{"v1"}, Resources: []string{"clusters"}},
}
