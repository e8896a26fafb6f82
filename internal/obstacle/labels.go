package obstacle

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// requirement is one condition on a node's labels or name.
type requirement struct {
	key, text string
	// value meets it. It is nil if no one value can be named.
	value    *string
	matches  func(*v1.Node) bool
	namesOne bool
}

// terms are alternatives: a node must meet all the requirements of one.
type terms [][]requirement

func selectorRequirements(selector map[string]string) []requirement {
	var list []requirement
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		list = append(list, oneOf(key, selector[key]))
	}
	return list
}

func oneOf(key string, values ...string) requirement {
	r := requirement{key: key, text: key + " in (" + strings.Join(values, ", ") + ")", namesOne: key == v1.LabelHostname}
	r.matches = func(node *v1.Node) bool {
		value, has := node.Labels[key]
		return has && slices.Contains(values, value)
	}
	if len(values) > 0 {
		r.value = &values[0]
	}
	if len(values) == 1 {
		r.text = key + "=" + values[0]
	}
	return r
}

func termsOf(selector *v1.NodeSelector) terms {
	if selector == nil {
		return nil
	}
	all := make(terms, len(selector.NodeSelectorTerms))
	for i, term := range selector.NodeSelectorTerms {
		for _, expression := range term.MatchExpressions {
			all[i] = append(all[i], labelRequirement(expression))
		}
		for _, field := range term.MatchFields {
			if field.Operator == v1.NodeSelectorOpIn {
				never := func(*v1.Node) bool { return false }
				all[i] = append(all[i], requirement{key: field.Key, text: "the node " + strings.Join(field.Values, " or "), matches: never, namesOne: true})
			}
		}
	}
	return all
}

func labelRequirement(expression v1.NodeSelectorRequirement) requirement {
	key, values := expression.Key, strings.Join(expression.Values, ", ")
	if expression.Operator == v1.NodeSelectorOpIn {
		return oneOf(key, expression.Values...)
	}
	selector := nodeaffinity.NewLazyErrorNodeSelector(&v1.NodeSelector{
		NodeSelectorTerms: []v1.NodeSelectorTerm{{MatchExpressions: []v1.NodeSelectorRequirement{expression}}},
	})
	r := requirement{key: key, matches: func(node *v1.Node) bool {
		matches, _ := selector.Match(node)
		return matches
	}}
	switch expression.Operator {
	case v1.NodeSelectorOpExists:
		r.text, r.value = "the label "+key, new("true")
	case v1.NodeSelectorOpDoesNotExist:
		r.text = "no label " + key
	case v1.NodeSelectorOpGt:
		r.text = key + " > " + values
	case v1.NodeSelectorOpLt:
		r.text = key + " < " + values
	default:
		r.text = key + " not in (" + values + ")"
	}
	return r
}

// unmet is what the node lacks for the term that it comes nearest to.
func (t terms) unmet(node *v1.Node) []requirement {
	var fewest []requirement
	for _, term := range t {
		var unmet []requirement
		for _, r := range term {
			if !r.matches(node) {
				unmet = append(unmet, r)
			}
		}
		if len(term) > 0 && len(unmet) == 0 {
			return nil
		}
		if len(fewest) == 0 || len(unmet) > 0 && len(unmet) < len(fewest) {
			fewest = unmet
		}
	}
	return fewest
}

func (p *Pod) labels(node *NewNode) []Obstacle {
	var found []Obstacle
	for _, r := range (terms{p.selector()}).unmet(node.Node) {
		found = append(found, node.mismatch("its nodeSelector needs", r, unselecting))
	}
	for _, r := range p.affinity().unmet(node.Node) {
		found = append(found, node.mismatch("its node affinity needs", r, unrequiring))
	}
	return found
}

// mismatch describes an unmet requirement. relax, if there is one, drops it from the pod.
func (n *NewNode) mismatch(whoNeeds string, r requirement, relax func(key string) Remedy) Obstacle {
	actual, labelled := n.Node.Labels[r.key]
	o := Obstacle{Detail: whoNeeds + " " + r.text + "; ", Distance: contrary}
	switch {
	case r.namesOne:
		o.Detail += "a new node has a name of its own"
	case labelled:
		o.Detail += "a new node has " + r.key + "=" + actual
	default:
		o.Detail, o.Distance = o.Detail+n.subject()+" has no such label", ordinary
	}
	if at := slices.IndexFunc(n.members, r.matches); at >= 0 && !r.namesOne {
		o.Detail += fmt.Sprintf(" (its member %s does match, but the autoscaler takes all of a group's nodes to be alike)", n.members[at].Name)
		o.Distance = ordinary / 2.0
	}
	o.remedies = func() (remedies []Remedy) {
		if r.value != nil && !r.namesOne && (!labelled || isZone(r.key)) {
			remedies = append(remedies, n.labelling(r.key, *r.value, labelled))
		}
		if relax != nil {
			remedies = append(remedies, relax(r.key))
		}
		return remedies
	}
	return o
}

// labelling adds a label to the group. A zone cannot be relabelled, so that takes a twin.
func (n *NewNode) labelling(key, value string, twin bool) Remedy {
	text := "add the label %[2]s=%[3]s to the nodes of %[1]s"
	if twin {
		text = "add a node group like %s with %s=%s"
	} else if n.copiedFrom == "" {
		text = "declare the label %[2]s=%[3]s in the template of %[1]s, if its nodes have it"
	}
	return Remedy{
		Text: fmt.Sprintf(text, n.group, key, value), Twin: twin,
		Node: func(node *v1.Node) { metav1.SetMetaDataLabel(&node.ObjectMeta, key, value) },
	}
}

func unselecting(key string) Remedy {
	return Remedy{
		Text: "remove " + key + " from the pod's nodeSelector", Unselects: true,
		Pod: func(pod *v1.Pod) { delete(pod.Spec.NodeSelector, key) },
	}
}

func unrequiring(key string) Remedy {
	return Remedy{Text: "remove " + key + " from the pod's required node affinity", Pod: func(pod *v1.Pod) {
		required := kube.RequiredNodeAffinity(&pod.Spec)
		if required == nil {
			return
		}
		onKey := func(r v1.NodeSelectorRequirement) bool { return r.Key == key }
		for i := range required.NodeSelectorTerms {
			term := &required.NodeSelectorTerms[i]
			term.MatchExpressions, term.MatchFields = slices.DeleteFunc(term.MatchExpressions, onKey), slices.DeleteFunc(term.MatchFields, onKey)
			if len(term.MatchExpressions)+len(term.MatchFields) == 0 { // An empty term would match no node at all.
				pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
			}
		}
	}}
}

// isZone takes in the CSI drivers' own zone labels.
func isZone(key string) bool { return strings.HasSuffix(key, "zone") }
