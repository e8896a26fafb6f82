package scheduler

import (
	"context"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/dynamicresources"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/limits"
)

// These hold for one pod on one node, which is the same question in both engines.
const (
	// quickSearchSteps are enough for most searches, and take about as long as counting the node's devices.
	quickSearchSteps = 100
	maxSearchSteps   = 100_000
)

// boundedDevices is the DynamicResources plugin with a limit of steps in the place of its timeout.
// Its allocator tries every combination of devices, which for 29 out of 28 takes hours.
type boundedDevices struct {
	*dynamicresources.DynamicResources
	listers *listers
}

// withBoundedSearch leaves any other plugin as it is.
func withBoundedSearch(plugin fwk.Plugin, l *listers) fwk.Plugin {
	if devices, is := plugin.(*dynamicresources.DynamicResources); is {
		return &boundedDevices{devices, l}
	}
	return plugin
}

// PreFilter has the plugin keep copies of the claims that list alternatives, for Filter to edit.
func (p *boundedDevices) PreFilter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, nodes []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	if copies := p.listers.session.copyClaimsWithAlternatives(pod); copies != nil {
		state.Write(claimCopiesKey, copies)
		p.listers.claimCopies = copies
		defer func() { p.listers.claimCopies = nil }()
	}
	return p.DynamicResources.PreFilter(ctx, state, pod, nodes)
}

// Filter gives the plugin's answer or, at a limit, fails the session.
func (p *boundedDevices) Filter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	s := p.listers.session
	if s.err != nil {
		return fwk.AsStatus(s.err)
	}

	status, err := p.filter(ctx, state, pod, node)
	if err != nil {
		s.err = limits.Errorf("pod %s: %w", kube.Key(pod), err)
		return fwk.AsStatus(s.err)
	}
	return status
}

func (p *boundedDevices) filter(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) (*fwk.Status, error) {
	s := p.listers.session
	wanted := s.devicesWantedBy(pod, node.Node())

	// 1. A short search, unless a selector could make even that slow.
	if !wanted.mayBeCostly() {
		quick := &stepLimit{Context: ctx, left: quickSearchSteps}
		if status := p.DynamicResources.Filter(quick, state, pod, node); !quick.reached() {
			return status, nil
		}
	}

	// 2. Counting shows most claims that cannot fit.
	devices, err := p.listers.devicesOf(node.Node())
	if err != nil {
		return nil, err
	}
	counted, err := wanted.count(ctx, devices)
	if err != nil {
		return nil, err
	}
	if counted.short {
		return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "cannot allocate all claims"), nil
	}

	// 3. The whole search, but for the alternatives that cannot fit.
	restore := claimCopiesIn(state).ruleOut(counted.impossible)
	defer restore()
	whole := &stepLimit{Context: ctx, left: maxSearchSteps}
	status := p.DynamicResources.Filter(whole, state, pod, node)
	if whole.reached() {
		return nil, limits.Errorf("the search for its devices on one node passes the limit of %d steps; ask for fewer devices, or narrow the selectors", maxSearchSteps)
	}
	return status, nil
}

// stepLimit is a context that ends after some calls of Err. The allocator makes one call in each step.
type stepLimit struct {
	context.Context
	left int
}

func (l *stepLimit) Err() error {
	l.left--
	if l.reached() {
		return context.Canceled
	}
	return l.Context.Err()
}

func (l *stepLimit) reached() bool { return l.left < 0 }
