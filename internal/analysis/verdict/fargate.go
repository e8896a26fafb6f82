package verdict

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// fargateShare is the part of a run that is due to pods which a Fargate profile selects. They get nodes here like any other.
type fargateShare struct {
	provisioner []diag.Subject
	workloads   []string
	// most is what they may have added: a node for each pod, of the dearest group that grew.
	most growth
	// otherPods counts the rest of those that got a node.
	otherPods int
}

// fargateShareOf is zero for the earlier side of a whole input, which has no history.
func fargateShareOf(h *timeline.History) (share fargateShare) {
	if h == nil {
		return share
	}
	selected := sets.New[string]()
	for _, d := range h.Source().Diagnostics {
		if workloads := d.Names(diag.WorkloadKind); d.Kind == diag.OtherProvisioner && len(workloads) > 0 { // No other selects its pods.
			selected.Insert(workloads...)
			share.provisioner = slices.DeleteFunc(slices.Clone(d.Subjects), isWorkload)
		}
	}
	if len(selected) == 0 {
		return share
	}

	placed := sets.New[string]()
	pods := 0
	for workload, run := range kube.Runs(h.Layout.PodsOn(func(decision.Node) bool { return true })) {
		if selected.Has(workload) {
			placed.Insert(workload)
			pods += len(run)
		} else {
			share.otherPods += len(run)
		}
	}
	share.workloads = sets.List(placed)
	share.most.nodes = min(pods, h.Nodes)
	for _, up := range h.ScaleUps {
		price := ptr.Deref(h.Input.NodeGroupInfos[up.NodeGroup].PricePerHour, 0)
		share.most.cost = max(share.most.cost, price*float64(share.most.nodes))
	}
	return share
}

func (s fargateShare) doubt(consequence string) diag.Diagnostic {
	return diag.FargateTakesPods.About(s.provisioner, "the pods of %s get nodes here and go to Fargate on the cluster, %s",
		words.Some(s.workloads, mostNames), consequence)
}

// examineFargate gives stuck pods the hope of the room that Fargate's pods take.
func (q *inquiry) examineFargate() {
	if share := fargateShareOf(q.history); len(share.workloads) > 0 {
		q.diagnostics.Add(share.doubt("which leaves more room"))
	}
}

// doubtFargateTrial is for a template that makes no pod today, for which IfItsPodsWait does not hold.
func (q *inquiry) doubtFargateTrial(workload string) {
	for _, d := range q.diagnostics {
		if d.Kind == diag.FargateMayRefuse && slices.Contains(d.Subjects, diag.Workload(workload)) {
			q.add(d, 1)
		}
	}
}

// besideFargate takes what is found of the limits, and puts in doubt those that Fargate's pods may decide.
func besideFargate(before, after Run, gates Gates, concerns []concern) []concern {
	limits := gates.limits()
	if len(limits) == 0 {
		return concerns
	}
	was := fargateShareOf(before.History)
	is := fargateShareOf(after.History)
	for _, l := range limits {
		doubt := func(share fargateShare, consequence string) concern {
			return concern{Diagnostic: share.doubt(consequence), gates: l.gate}
		}
		added := growthBetween(before, after, l)
		mayHold := l.excess(added.minus(is.most)) == ""
		mayBePassed := l.excess(added.plus(was.most)) != ""
		passed := slices.IndexFunc(concerns, func(c concern) bool { return c.Kind == diag.LimitPassed && slices.Equal(c.gates, l.gate) })
		switch {
		case passed >= 0 && len(is.workloads) > 0 && mayHold:
			concerns[passed] = doubt(is, "so it is not known whether "+concerns[passed].Message)
		case passed >= 0:
		case l.byPrice && len(is.workloads) > 0:
			concerns = append(concerns, doubt(is, "whose price is not known"))
		case len(was.workloads) > 0 && is.otherPods > was.otherPods && mayBePassed:
			concerns = append(concerns, doubt(was, "so their nodes may hide what the change adds"))
		}
	}
	return concerns
}
