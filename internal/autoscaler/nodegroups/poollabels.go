package nodegroups

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

var (
	// systemLabel matches those that Kubernetes, a cloud or a driver sets, whatever the pool.
	systemLabel = regexp.MustCompile(`^((beta\.|node\.|topology\.|failure-domain\.beta\.)?kubernetes\.io|k8s\.io|topology\.[^/]*|[^/]*feature\.[^/]*|nvidia\.com)/`)
	poolWord    = regexp.MustCompile(`(?i)pool|group|role|tier|type|asg`)
)

// poolLabel is a label that may name the nodes' pools.
type poolLabel struct {
	key string
	// types has the instance types of the nodes with each value.
	types map[string]map[string]bool
	nodes int
}

// likelyPoolLabels lists the labels that could tell pools apart, the likeliest first. The instance type is the last resort.
func likelyPoolLabels(nodes []*v1.Node) []string {
	workers := filter(nodes, func(node *v1.Node) bool { return !isControlPlane(node) })
	found := map[string]*poolLabel{}
	for _, node := range workers {
		for key, value := range node.Labels {
			if value == "" || systemLabel.MatchString(key) {
				continue
			}
			if found[key] == nil {
				found[key] = &poolLabel{key: key, types: map[string]map[string]bool{}}
			}
			found[key].add(value, node)
		}
	}

	var keys []string
	for _, label := range slices.SortedFunc(maps.Values(found), comparePoolLabels) {
		namesNodes := len(label.types) == label.nodes && label.nodes > 3
		if !namesNodes {
			keys = append(keys, label.key)
		}
	}
	if len(keys) == 0 && slices.ContainsFunc(workers, func(node *v1.Node) bool { return node.Labels[v1.LabelInstanceTypeStable] != "" }) {
		return []string{v1.LabelInstanceTypeStable}
	}
	return keys
}

func (l *poolLabel) add(value string, node *v1.Node) {
	if l.types[value] == nil {
		l.types[value] = map[string]bool{}
	}
	l.types[value][kube.InstanceType(node)] = true
	l.nodes++
}

// signs counts what speaks for the label: it divides the nodes, each part is of one type, and its name says so.
func (l *poolLabel) signs() int {
	mixes := slices.ContainsFunc(slices.Collect(maps.Values(l.types)), func(types map[string]bool) bool { return len(types) > 1 })
	signs := []bool{len(l.types) > 1, !mixes, poolWord.MatchString(l.key)}
	return len(filter(signs, func(holds bool) bool { return holds }))
}

func comparePoolLabels(a, b *poolLabel) int {
	return cmp.Or(b.signs()-a.signs(), b.nodes-a.nodes, cmp.Compare(a.key, b.key))
}

func isControlPlane(node *v1.Node) bool {
	return metav1.HasLabel(node.ObjectMeta, "node-role.kubernetes.io/control-plane")
}
