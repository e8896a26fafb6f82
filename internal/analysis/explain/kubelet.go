package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	fwk "k8s.io/kube-scheduler/framework"
	schedutil "k8s.io/kubernetes/pkg/scheduler/util"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func (p *pendingPod) cordon(node *NewNode) []Obstacle {
	return fact("a new node is modelled on %s, which is cordoned (see --scale-from-unschedulable)", node.copiedFrom)
}

func (p *pendingPod) taints(node *NewNode) (found []Obstacle) {
	for _, taint := range node.Node.Spec.Taints {
		if taint.Effect != v1.TaintEffectPreferNoSchedule && !corev1helpers.TolerationsTolerateTaint(logr.Discard(), p.Spec.Tolerations, &taint, false) {
			found = append(found, node.untolerated(taint))
		}
	}
	return found
}

// startupWords are in the keys of the taints that network and storage agents remove once they run.
var startupWords = []string{
	"not-ready", "notready", "not_ready", "unready", "uninitialized", "initializing", "unregistered", "readiness",
	"startup", "start-up", "starting", "bootstrap", "booting",
}

func (n *NewNode) untolerated(taint v1.Taint) Obstacle {
	o := Obstacle{Detail: "does not tolerate the taint " + taint.ToString(), Distance: ordinary}
	remedy := change.Change{Action: change.Tolerate, Key: taint.Key, Value: taint.Value, Effect: taint.Effect}
	key := strings.ToLower(taint.Key)
	if slices.ContainsFunc(startupWords, func(word string) bool { return strings.Contains(key, word) }) {
		// With a toleration, the pod would start before the node can serve it.
		o.Detail += ", which looks like a start-up taint that the autoscaler was not told of"
		o.Distance = ordinary / 2.0
		remedy = change.Change{Action: change.NameStartupTaint, Key: taint.Key}
	} else if member := n.untainted[taint.Key]; member != "" {
		o.Detail += fmt.Sprintf(" (the copied member %s has it, and %s does not)", n.copiedFrom, member)
		o.Distance = ordinary / 2.0
		o.Remedies = []change.Change{{Action: change.RemoveTaint, NodeGroup: n.group, Key: taint.Key, Value: taint.Value, Effect: taint.Effect}}
	}
	o.Remedies = append(o.Remedies, remedy)
	return o
}

// findUntainted names, by a taint's key, a member that lacks it.
func (n *NewNode) findUntainted() map[string]string {
	untainted := map[string]string{}
	for _, taint := range n.Node.Spec.Taints {
		lacks := func(member *v1.Node) bool {
			return !slices.ContainsFunc(member.Spec.Taints, func(other v1.Taint) bool { return other.Key == taint.Key })
		}
		if at := slices.IndexFunc(n.members, lacks); at >= 0 && n.copiedFrom != "" {
			untainted[taint.Key] = n.members[at].Name
		}
	}
	return untainted
}

func (p *pendingPod) ports(node *NewNode) (found []Obstacle) {
	for _, daemon := range node.Pods {
		held := fwk.HostPortInfo{}
		for _, port := range schedutil.GetHostPorts(daemon) {
			held.Add(port.HostIP, string(port.Protocol), port.HostPort)
		}
		for _, port := range schedutil.GetHostPorts(p.Pod) {
			if protocol := string(cmp.Or(port.Protocol, v1.ProtocolTCP)); held.CheckConflict(port.HostIP, protocol, port.HostPort) {
				found = append(found, Obstacle{
					Detail:   fmt.Sprintf("needs host port %d/%s, which %s holds on every new node", port.HostPort, protocol, daemonName(daemon)),
					Distance: ordinary, Remedies: []change.Change{{Action: change.FreeHostPort, Key: protocol, From: int(port.HostPort)}},
				})
			}
		}
	}
	return found
}

// features names what the pod's spec needs of a kubelet, and the node does not declare.
func (p *pendingPod) features(node *NewNode) (found []Obstacle) {
	for _, name := range kube.NeededFeatures(&p.Spec) {
		if !slices.Contains(node.Node.Status.DeclaredFeatures, name) {
			found = append(found, fact("needs the kubelet feature %s; %s does not declare it", name, node.subject())...)
		}
	}
	return found
}
