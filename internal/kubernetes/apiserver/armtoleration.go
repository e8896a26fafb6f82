package apiserver

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/helper"

	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

const arm = "arm64"

// armToleration lets a pod that asks for Arm past the taint that GKE puts on such nodes.
func (p *admissionPlugins) armToleration() admissionStep {
	return admissionStep{
		plugin: "GKE's toleration for Arm",
		concerns: func(_ PodRequest, spec *v1.PodSpec) bool {
			return p.store.ManagedService == cloudfiles.GKE && asksForArm(spec)
		},
		mutate: func(_ PodRequest, pod *core.Pod) error {
			toleration := core.Toleration{Key: v1.LabelArchStable, Operator: core.TolerationOpEqual, Value: arm, Effect: core.TaintEffectNoSchedule}
			helper.AddOrUpdateTolerationInPod(pod, &toleration)
			return nil
		},
	}
}

func asksForArm(spec *v1.PodSpec) bool {
	if spec.NodeSelector[v1.LabelArchStable] == arm {
		return true
	}
	required := kube.RequiredNodeAffinity(spec)
	return required != nil && slices.ContainsFunc(required.NodeSelectorTerms, func(term v1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchExpressions, func(wanted v1.NodeSelectorRequirement) bool {
			return wanted.Key == v1.LabelArchStable && wanted.Operator == v1.NodeSelectorOpIn && slices.Contains(wanted.Values, arm)
		})
	})
}
