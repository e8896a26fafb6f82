package obstacle

import (
	"fmt"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
)

func (p *Pod) taints(node *NewNode) []Obstacle {
	var found []Obstacle
	for _, taint := range node.Node.Spec.Taints {
		if taint.Effect == v1.TaintEffectPreferNoSchedule || corev1helpers.TolerationsTolerateTaint(logr.Discard(), p.Spec.Tolerations, &taint, false) {
			continue
		}
		found = append(found, Obstacle{
			Detail: "does not tolerate the taint " + taint.ToString(), Distance: ordinary,
			remedies: func() []Remedy { return []Remedy{tolerating(taint)} },
		})
	}
	return found
}

func tolerating(taint v1.Taint) Remedy {
	toleration := v1.Toleration{Key: taint.Key, Operator: v1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect}
	return Remedy{
		Text: fmt.Sprintf("add a toleration for %s", taint.ToString()),
		Pod:  func(pod *v1.Pod) { pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration) },
	}
}
