package apis

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// WorkloadKind says which pods the objects of another kind make. It replaces a built-in one for the same kind.
type WorkloadKind struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              WorkloadKindSpec `json:"spec"`
}

// WorkloadKindSpec names a kind. Its other texts are CEL expressions over an object's metadata, spec and status.
type WorkloadKindSpec struct {
	// Group is the kind's API group, without a version.
	Group string `json:"group"`
	// Kind is as its objects write it.
	Kind string `json:"kind"`
	// Scale gives the number that --scale and an HPA set. It multiplies every pod set's count.
	Scale string `json:"scale,omitempty"`
	// MaxScale gives the most that an object which scales itself sets. Scale is then the least.
	MaxScale string `json:"maxScale,omitempty"`
	// Suspended gives true for an object that wants no pods for now.
	Suspended string `json:"suspended,omitempty"`
	// Finished gives true for an object that will never make another pod.
	Finished string `json:"finished,omitempty"`
	// Unsupported gives the name of a feature that the object uses and the pod sets leave out. Its new pods then make the input incomplete.
	Unsupported string `json:"unsupported,omitempty"`
	// PodSets are the groups of equal pods. An empty list says that the kind makes none.
	PodSets []PodSet `json:"podSets"`
}

// PodSet is a group of equal pods. Each text is a CEL expression.
type PodSet struct {
	// ForEach gives a list. There is then one set for each element, which the other expressions see as item.
	ForEach string `json:"forEach,omitempty"`
	// Name gives what tells the set from the object's others.
	Name string `json:"name,omitempty"`
	// Count gives the number of pods. It defaults to 1.
	Count string `json:"count,omitempty"`
	// Template gives a pod template.
	Template string `json:"template,omitempty"`
	// TemplateFrom gives the apiVersion, kind and name of the workload or PodTemplate whose template is used instead.
	TemplateFrom string `json:"templateFrom,omitempty"`
	// Patches each give a strategic merge patch for the template, such as a container that the operator adds.
	Patches []string `json:"patches,omitempty"`
	// Additions are patches too, for new pods only. They play no part in telling whether the template has changed.
	Additions []string `json:"additions,omitempty"`
	// Labels gives those that the operator puts on the pods. Running pods that have them all belong to the set.
	Labels string `json:"labels,omitempty"`
	// RollingUpdate gives maxSurge and maxUnavailable, if a changed template rolls as a Deployment's does.
	RollingUpdate string `json:"rollingUpdate,omitempty"`
	// BlueGreen gives true if a set that rolls makes all its new pods at once, and keeps the old ones until all the new ones run.
	BlueGreen string `json:"blueGreen,omitempty"`
	// AntiAffinity gives {} if a set that rolls keeps its new pods off the nodes of the old ones, or a weight if it prefers to.
	AntiAffinity string `json:"antiAffinity,omitempty"`
	// ShardLabel gives the label that numbers, from 0, the shards that the scale counts.
	ShardLabel string `json:"shardLabel,omitempty"`
	// KeepsSurplus gives true if a lower count deletes no pod.
	KeepsSurplus string `json:"keepsSurplus,omitempty"`
	// ReplacesFinished gives true if the Jobs and pods that have finished do not count.
	ReplacesFinished string `json:"replacesFinished,omitempty"`
}
