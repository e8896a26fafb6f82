package scaledown

import (
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// usage is a node's utilisation: the share of one resource that its pods request.
type usage struct {
	resource         string
	share, threshold float64
	// unknown means that the node does not say what it has.
	unknown bool
	// until is when a pod that is being deleted stops counting, if there is one.
	until *time.Time
	// byDevices usage depends on more than the node and its pods.
	byDevices bool
}

// usageOf goes by GPUs alone if the node has some, or else by its devices if it has those, or else by the fuller of cpu and memory.
func (l *loop) usageOf(n *node) *usage {
	if u := n.usage; u == nil || u.byDevices || l.isPast(u.until) {
		n.usage = l.measure(n)
	}
	if n.usage.until != nil {
		l.wakeAt(*n.usage.until)
	}
	return n.usage
}

func (l *loop) measure(n *node) *usage {
	options := l.flags.NodeGroupDefaults
	if n.group != nil {
		options = n.group.options
	}
	u := &usage{threshold: *options.UtilizationThreshold}
	gpus, hasGPUs := l.record.GPUs(n.object)
	if hasGPUs {
		u.threshold = *options.GPUUtilizationThreshold
	}

	switch {
	case gpus != "":
		l.measureRequests(u, n, *options.IgnoreDaemonSets, gpus)
		u.unknown = false // A node that offers no GPUs uses none.
	case *l.options.DynamicResourceAllocation && len(l.record.Cluster.SlicesOn(n.object.Name)) > 0:
		l.measureDevices(u, n)
	default:
		l.measureRequests(u, n, *options.IgnoreDaemonSets, v1.ResourceMemory, v1.ResourceCPU)
	}
	return u
}

// measureRequests takes the fullest of one or two resources. Ignored pods come off what the node has, too.
func (l *loop) measureRequests(u *usage, n *node, ignoreDaemonSets bool, resources ...v1.ResourceName) {
	requested, ignored := l.sumRequests(u, n, ignoreDaemonSets, resources)
	u.resource = string(resources[0])
	for i, name := range resources {
		allocatable := n.object.Status.Allocatable[name]
		if allocatable.IsZero() {
			u.unknown = true
			return
		}
		if share := requested[i] / (amountOf(name, allocatable) - ignored[i]); share > u.share {
			u.share = share
			u.resource = string(name)
		}
	}
}

func (l *loop) sumRequests(u *usage, n *node, ignoreDaemonSets bool, resources []v1.ResourceName) (requested, ignored [2]float64) {
	snapshot := l.record.Snapshot
	if !ignoreDaemonSets && !l.flags.IgnoreMirrorPods && snapshot.HasSums(n.number) {
		for i, name := range resources {
			requested[i] = float64(snapshot.Requested(n.number, name))
		}
		return requested, ignored
	}
	for _, pod := range n.pods {
		total := &requested
		if ignoreDaemonSets && kube.IsDaemon(pod) || l.flags.IgnoreMirrorPods && kube.IsMirror(pod) {
			total = &ignored
		} else if pod.DeletionTimestamp != nil {
			end := l.endOfTermination(pod)
			if !l.Now.Before(end) {
				continue
			}
			u.until = earlier(u.until, end)
		}
		held := kube.Held(pod)
		for i, name := range resources {
			total[i] += amountOf(name, held[name])
		}
	}
	return requested, ignored
}

// amountOf is in the scheduler's units.
func amountOf(name v1.ResourceName, amount resource.Quantity) float64 {
	if name == v1.ResourceCPU {
		return float64(amount.MilliValue())
	}
	return float64(amount.Value())
}

func earlier(known *time.Time, other time.Time) *time.Time {
	if known != nil && known.Before(other) {
		return known
	}
	return &other
}
