package scheduler

import v1 "k8s.io/api/core/v1"

// localCheck is one pod's, as it goes from node to node.
type localCheck struct {
	pod *v1.Pod
	// claims is zero unless the fast engine understands them.
	claims podClaims
	// volumes is nil if it has none, or only the plugins can judge them.
	volumes *volumeRule
	// cycle is the last in which the plugins were asked. scoredCycle is set if VolumeBinding may score the nodes differently.
	cycle, scoredCycle *cycle
}

// deviceDemand is some claims, by their specs, on one node.
type deviceDemand struct {
	specs string
	node  int
}

// askPlugins spares them the nodes that the pod's device claims are known to fail on.
func (s *bindState) askPlugins(class *class, local *localCheck, node int) bool {
	demand := deviceDemand{local.claims.specs, node}
	if version, unmet := s.unmetDemands[demand]; unmet && version == s.versions[node] || local.claims.node != "" && local.claims.node != s.nodeName(node) {
		return false
	}
	if class.claims {
		local.cycle = s.preFilterFor(local.pod, node)
	} else if local.cycle == nil {
		local.cycle = s.preFilterAlone(local.pod)
	}
	passes := s.passes(local.cycle, node)
	if !passes && demand.specs != "" && !class.local { // Otherwise a port or a volume may have been the cause.
		s.unmetDemands[demand] = s.versions[node]
	}
	return passes
}

// keepPassingLocally removes from a set the nodes that fail on ports, volumes or devices.
func (s *bindState) keepPassingLocally(f *queueFilter, local *localCheck, nodes nodeSet) {
	if !f.class.local && !f.class.claims || nodes.isEmpty() {
		return
	}
	if f.class.claims {
		if claims, known := s.readClaims(local.pod); known {
			local.claims = claims
		}
	}
	doubtful := s.scratch.copyOf(nodes)
	if s.onlyRuleDecides(local.volumes, f.class, local.pod) {
		claims := local.volumes.claims
		s.attaching.of(claims).keepPassing(s.changed, nodes, func(node int) bool { return s.surelyAttaches(claims, node) })
	} else {
		clear(nodes)
	}
	doubtful.removeAll(nodes)

	if revision := f.claimsRevision(); revision != f.claimsSeen {
		f.claimsSeen = revision
		clear(f.local.known)
	}
	f.local.keepPassing(s.changed, doubtful, func(node int) bool { return s.askPlugins(f.class, local, node) })
	nodes.addAll(doubtful)
	if f.class.volumes && local.volumes == nil {
		local.scoredCycle = local.cycle
		f.local.known.removeAll(f.local.passed) // The score needs what Filter has left in this pod's cycle.
	}
}
