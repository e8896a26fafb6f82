package scheduler

import v1 "k8s.io/api/core/v1"

// localCheck is one pod's, as it goes from node to node.
type localCheck struct {
	pod *v1.Pod
	// claims is zero unless the fast engine understands them.
	claims podClaims
	cycle  *cycle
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

// passesLocally is about ports, volumes and devices.
func (s *bindState) passesLocally(f *queueFilter, local *localCheck, node int) bool {
	if version, known := f.passed[node]; known && version == s.versions[node] {
		return true
	}
	passes := s.askPlugins(f.class, local, node)
	switch {
	case !passes && len(f.claimVersions) > 0:
		f.fit.ruleOut(node, temporary)
	case !passes:
		f.fit.ruleOut(node, permanent)
	case len(f.claimVersions) == 0:
		if f.passed == nil {
			f.passed = map[int]int32{}
		}
		f.passed[node] = s.versions[node]
	}
	return passes
}
