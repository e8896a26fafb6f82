package scheduler

import v1 "k8s.io/api/core/v1"

// referenceEngine asks the framework every question: PreFilter for each pod, Filter for each node.
// It is the oracle for the fast engine, and takes over whatever that one cannot prove.
type referenceEngine struct {
	session *session
	class   *class
	pod     *v1.Pod

	cycle *cycle
	// startedAt is the state of the cluster that the cycle has seen.
	startedAt progress
}

func (e *referenceEngine) consider(class *class, pod *v1.Pod) {
	e.class = class
	e.pod = pod
	e.cycle = nil
}

func (e *referenceEngine) current() *cycle {
	if now := e.session.progress(); e.cycle == nil || e.startedAt != now {
		e.cycle = e.session.preFilter(e.pod)
		e.startedAt = now
	}
	return e.cycle
}

func (e *referenceEngine) fits(node int) bool { return e.session.passes(e.current(), node) }

func (e *referenceEngine) rejection(node int) *Rejection { return e.session.filter(e.current(), node) }

func (e *referenceEngine) firstFit(from, to int) int {
	for node := from; node < to; node++ {
		if !e.session.nodes[node].object.Spec.Unschedulable && e.fits(node) {
			return node
		}
	}
	return -1
}

func (e *referenceEngine) place(node int) {
	if len(e.pod.Spec.ResourceClaims) > 0 {
		e.session.reserve(e.cycle, node)
		e.session.nodes[node].deviceState = unknownState
	}
	e.session.addPod(e.class, e.pod, node)
}
