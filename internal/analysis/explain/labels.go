package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// requirement is one condition on a node's labels or name.
type requirement struct {
	key, text string
	// value meets it. It is nil if no one value can be named.
	value     *string
	matches   func(*v1.Node) bool
	namesNode bool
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
	r := requirement{key: key, text: key + " in (" + strings.Join(values, ", ") + ")", namesNode: key == v1.LabelHostname}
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
				all[i] = append(all[i], requirement{key: field.Key, text: "the node " + strings.Join(field.Values, " or "), matches: never, namesNode: true})
			}
		}
	}
	return all
}

func labelRequirement(expression v1.NodeSelectorRequirement) requirement {
	key := expression.Key
	values := strings.Join(expression.Values, ", ")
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
		r.text = "the label " + key
		r.value = new("true")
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

func (p *pendingPod) labels(node *NewNode) []Obstacle {
	var found []Obstacle
	for _, r := range (terms{p.selector()}).unmet(node.Node) {
		found = append(found, node.mismatch("its nodeSelector needs", r, change.RemoveNodeSelector))
	}
	for _, r := range p.affinity().unmet(node.Node) {
		found = append(found, node.mismatch("its node affinity needs", r, change.RemoveNodeAffinity))
	}
	return found
}

// mismatch describes an unmet requirement. relax, if there is one, drops it from the pod.
func (n *NewNode) mismatch(whoNeeds string, r requirement, relax ...change.Action) Obstacle {
	actual, labelled := n.Node.Labels[r.key]
	o := Obstacle{Detail: whoNeeds + " " + r.text + "; ", Distance: conflicting}
	switch {
	case r.namesNode:
		o.Detail += "a new node has a name of its own"
	case labelled:
		o.Detail += "a new node has " + r.key + "=" + actual
	default:
		o.Detail += n.subject() + " has no such label"
		o.Distance = ordinary
	}
	if at := slices.IndexFunc(n.members, r.matches); at >= 0 && !r.namesNode {
		o.Detail += fmt.Sprintf(" (its member %s does match, but the autoscaler takes all of a group's nodes to be alike)", n.members[at].Name)
		o.Distance = ordinary / 2.0
	}
	mixed := slices.IndexFunc(n.otherTypes, func(other instances.Alternative) bool { return r.matches(other.Node) })
	if mixed >= 0 {
		o.Detail += fmt.Sprintf(" (the cloud may start %s here, but the autoscaler plans a mixed group as its first type alone)", n.otherTypes[mixed].Title)
		o.Distance = ordinary / 2.0
	}
	platform := slices.Contains(platformLabels, r.key)
	if r.value != nil && !r.namesNode {
		offer := func(action change.Action) {
			o.Remedies = append(o.Remedies, change.Change{Action: action, NodeGroup: n.group, Key: r.key, Value: *r.value})
		}
		switch {
		case mixed >= 0: // To declare the label would not make the cloud start that type.
		case n.copiedFrom == "" && (!labelled || platform && len(n.members) == 0): // A template's platform may be only the default.
			offer(change.DeclareLabel)
		case !labelled:
			offer(change.LabelNodes)
		}
		if labelled && (platform || mixed >= 0 || IsZone(r.key)) { // A node cannot change these.
			offer(change.AddNodeGroup)
		}
	}
	if !platform {
		for _, action := range relax {
			o.Remedies = append(o.Remedies, change.Change{Action: action, Key: r.key})
		}
	}
	return o
}

// platformLabels say where a pod's image can run at all, so no fix drops them.
var platformLabels = []string{v1.LabelOSStable, v1.LabelArchStable, v1.LabelWindowsBuild, "beta.kubernetes.io/os", "beta.kubernetes.io/arch"}

// IsZone is true for the CSI drivers' own zone labels too.
func IsZone(key string) bool { return strings.HasSuffix(key, "zone") }
