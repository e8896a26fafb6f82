package objects

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// The scheduler adds requests up in 64 bits, and counts cpu in thousandths.
const (
	largestTotal = 9e18
	// MaxPods requests of this size still fit.
	largeRequest = largestTotal / MaxPods
)

// largeRequests returns the pod's requests that could overflow a sum, in the scheduler's units. It is nil for any real pod.
func largeRequests(spec *v1.PodSpec) map[v1.ResourceName]float64 {
	var large map[v1.ResourceName]float64
	for name, amount := range kube.Requests(&v1.Pod{Spec: *spec}) {
		value := amount.AsApproximateFloat64()
		if name == v1.ResourceCPU {
			value *= 1000
		}
		if value > largeRequest {
			if large == nil {
				large = map[v1.ResourceName]float64{}
			}
			large[name] = value
		}
	}
	return large
}

// CheckTotals refuses a defaulted pod whose requests overflow when they are added up.
func CheckTotals(spec *v1.PodSpec) error {
	large := largeRequests(spec)
	for _, name := range slices.Sorted(maps.Keys(large)) {
		if large[name] > largestTotal {
			return fmt.Errorf("the sum of its requests for %s is out of range", name)
		}
	}
	return nil
}

type nodeResource struct {
	node string
	name v1.ResourceName
}

// checkNodeTotals does the same for the pods that are on one node with no check for fit: those that are bound, and DaemonSets'.
func (s *Store) checkNodeTotals(entry *Entry, large map[v1.ResourceName]float64) error {
	if large == nil {
		return nil
	}
	where := "a new node"
	if pod, is := entry.Object.(*v1.Pod); is && kube.NodeOf(pod) != "" {
		where = "node " + kube.NodeOf(pod)
	} else if entry.Kind != "DaemonSet" {
		return nil
	}
	if s.largeTotals == nil {
		s.largeTotals = map[nodeResource]float64{}
	}
	for _, name := range slices.Sorted(maps.Keys(large)) {
		k := nodeResource{where, name}
		s.largeTotals[k] += large[name]
		if s.largeTotals[k] > largestTotal {
			return entry.Problemf("", "the sum of the requests for %s on %s is out of range", name, where)
		}
	}
	return nil
}
