package obstacle

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/nodedeclaredfeatures"
)

// features names what the pod's spec needs of a kubelet, and the node does not declare.
func (p *Pod) features(node *NewNode) []Obstacle {
	known := nodedeclaredfeatures.DefaultFramework
	needed, err := known.InferForPodScheduling(&nodedeclaredfeatures.PodInfo{Spec: &p.Spec}, version.MajorMinor(1, 37))
	if err != nil {
		return nil
	}
	names, _ := known.Unmap(needed)
	var found []Obstacle
	for _, name := range names {
		if !slices.Contains(node.Node.Status.DeclaredFeatures, name) {
			found = append(found, fact("needs the kubelet feature %s; %s does not declare it", name, node.subject())...)
		}
	}
	return found
}
