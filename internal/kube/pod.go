// Package kube answers small questions about Kubernetes objects, the way the
// Cluster Autoscaler and the scheduler answer them.
package kube

import (
	"iter"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/nodedeclaredfeatures"
	fwk "k8s.io/kube-scheduler/framework"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
)

// Annotations by which a pod speaks to the autoscaler.
const (
	DaemonSetPodAnnotation = "cluster-autoscaler.kubernetes.io/daemonset-pod"
	ScaleUpDelayAnnotation = "cluster-autoscaler.kubernetes.io/pod-scale-up-delay"
)

// RecreateStatefulSet is an update strategy that Kubernetes 1.36 has no name for.
const RecreateStatefulSet appsv1.StatefulSetUpdateStrategyType = "Recreate"

// Key is the pod's name in a result: namespace/name.
func Key(pod *v1.Pod) string { return pod.Namespace + "/" + pod.Name }

// Workload names what a person would call the pod's workload, as namespace/name:
// its Deployment or other controller, or else its own name without a trailing number.
func Workload(pod *v1.Pod) string { return pod.Namespace + "/" + workloadName(pod) }

func workloadName(pod *v1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return strings.TrimSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	}
	stem := strings.TrimRightFunc(pod.Name, func(r rune) bool { return '0' <= r && r <= '9' })
	if stem == pod.Name || len(stem) < 2 || !strings.HasSuffix(stem, "-") {
		return pod.Name
	}
	return stem[:len(stem)-1]
}

// Runs yields each stretch of pods that have one workload, with its name. Replicas mostly come in a row, so few names are made.
func Runs(pods []*v1.Pod) iter.Seq2[string, []*v1.Pod] {
	return func(yield func(string, []*v1.Pod) bool) {
		for rest := pods; len(rest) > 0; {
			first := rest[0]
			name := workloadName(first)
			end := 1
			for end < len(rest) && rest[end].Namespace == first.Namespace && workloadName(rest[end]) == name {
				end++
			}
			if !yield(first.Namespace+"/"+name, rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// ByWorkload is keyed by Workload.
func ByWorkload(pods []*v1.Pod) map[string][]*v1.Pod {
	byWorkload := map[string][]*v1.Pod{}
	for name, run := range Runs(pods) {
		byWorkload[name] = append(byWorkload[name], run...)
	}
	return byWorkload
}

// Workloads lists the pods' workloads by name, each once.
func Workloads(pods []*v1.Pod) []string {
	names := sets.New[string]()
	for name := range Runs(pods) {
		names.Insert(name)
	}
	return sets.List(names)
}

// Finished reports whether the pod has run to its end and holds nothing.
func Finished(pod *v1.Pod) bool { return podutil.IsPodTerminal(pod) }

// NodeOf is the node that the pod occupies, bound or nominated; it is empty for a pending pod.
func NodeOf(pod *v1.Pod) string {
	if pod.Spec.NodeName != "" {
		return pod.Spec.NodeName
	}
	return pod.Status.NominatedNodeName
}

// IsDaemon reports whether the pod belongs to a DaemonSet or says that it acts like one.
func IsDaemon(pod *v1.Pod) bool {
	for i := range pod.OwnerReferences {
		if owner := &pod.OwnerReferences[i]; owner.Kind == "DaemonSet" && owner == metav1.GetControllerOfNoCopy(pod) {
			return true
		}
	}
	return pod.Annotations[DaemonSetPodAnnotation] == "true"
}

// IsMirror reports whether the pod stands for a static pod of its kubelet.
func IsMirror(pod *v1.Pod) bool {
	_, mirrors := pod.Annotations[v1.MirrorPodAnnotationKey]
	return mirrors
}

// StaysOnItsNode reports whether the pod comes and goes with its node, and is never moved.
func StaysOnItsNode(pod *v1.Pod) bool { return IsDaemon(pod) || IsMirror(pod) }

// Containers yields the init containers and then the others.
func Containers(spec *v1.PodSpec) iter.Seq[*v1.Container] {
	return func(yield func(*v1.Container) bool) {
		podutil.VisitContainers(spec, podutil.InitContainers|podutil.Containers, func(c *v1.Container, _ podutil.ContainerType) bool { return yield(c) })
	}
}

// NeededFeatures lists what the pod needs a node to declare. Features drop out of
// the check as they mature, so the oldest version that we build on asks for the most.
func NeededFeatures(spec *v1.PodSpec) []string {
	known := nodedeclaredfeatures.DefaultFramework
	// Inference fails only without a version, and the set that it returns is its own.
	needed, _ := known.InferForPodScheduling(&nodedeclaredfeatures.PodInfo{Spec: spec}, oldestKubernetes)
	names, _ := known.Unmap(needed)
	return names
}

var oldestKubernetes = version.MajorMinor(1, kubernetesMinor)

// AffectsScheduling is false for the volumes that every kubelet can make by itself.
func AffectsScheduling(volume *v1.Volume) bool {
	return volume.Projected == nil && volume.ConfigMap == nil && volume.Secret == nil && volume.EmptyDir == nil &&
		volume.DownwardAPI == nil && volume.HostPath == nil && volume.Image == nil
}

// IsLocalVolume reports whether a volume's data is on the node's disk, and is lost when the pod moves.
func IsLocalVolume(volume *v1.Volume) bool {
	return volume.HostPath != nil || volume.EmptyDir != nil && volume.EmptyDir.Medium != v1.StorageMediumMemory
}

// HasSchedulingVolume reports whether any volume AffectsScheduling.
func HasSchedulingVolume(spec *v1.PodSpec) bool {
	return slices.ContainsFunc(spec.Volumes, func(volume v1.Volume) bool { return AffectsScheduling(&volume) })
}

// HasEphemeralVolume reports whether each replica gets a volume claim of its own.
func HasEphemeralVolume(spec *v1.PodSpec) bool {
	return slices.ContainsFunc(spec.Volumes, func(volume v1.Volume) bool { return volume.Ephemeral != nil })
}

// HasHardSpread reports whether a topology spread constraint can keep the pod off a node.
func HasHardSpread(spec *v1.PodSpec) bool {
	return slices.ContainsFunc(spec.TopologySpreadConstraints, func(c v1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable == v1.DoNotSchedule
	})
}

// RequiredNodeAffinity is nil when the pod has none.
func RequiredNodeAffinity(spec *v1.PodSpec) *v1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// SelectorKeys lists the node labels that a selector reads. A nil selector reads none.
func SelectorKeys(selector *v1.NodeSelector) (keys []string) {
	if selector == nil {
		return nil
	}
	for _, term := range selector.NodeSelectorTerms {
		for _, expression := range term.MatchExpressions {
			keys = append(keys, expression.Key)
		}
	}
	return keys
}

// RequiredAffinity lists the terms that draw the pod to other pods.
func RequiredAffinity(spec *v1.PodSpec) []v1.PodAffinityTerm {
	return fwk.GetPodAffinityTerms(spec.Affinity)
}

// RequiredAntiAffinity lists the terms that keep the pod and other pods apart.
func RequiredAntiAffinity(spec *v1.PodSpec) []v1.PodAffinityTerm {
	return fwk.GetPodAntiAffinityTerms(spec.Affinity)
}

// MountsClaim reports whether one of the volumes is the claim of that name.
func MountsClaim(spec *v1.PodSpec, claim string) bool {
	return slices.ContainsFunc(spec.Volumes, func(volume v1.Volume) bool {
		return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim
	})
}
