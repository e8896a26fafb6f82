package judge

import (
	batchv1 "k8s.io/api/batch/v1"
	policyv1 "k8s.io/api/policy/v1"
)

// deployForDrain leaves one workload to evict, so that none races another for room. The last node has the most slots.
func (d *draft) deployForDrain(spare int32) {
	d.alone = true
	d.Drain = d.nodeName(d.nodes - 1)
	if d.oneIn(3) {
		d.daemonSet("agent")
	}
	d.deploy(spare)
}

func (d *draft) someBudget(covered string) *policyv1.PodDisruptionBudget {
	budget := d.budget("budget", covered)
	if d.oneIn(2) {
		budget.Spec.MinAvailable = d.amount("1", "2", "3", "60%", "100%")
	} else {
		budget.Spec.MaxUnavailable = d.amount("0", "1", "2", "10%")
	}
	return budget
}

func drain(d *draft) {
	d.replicated("web", d.between(2, 6))
	d.deployForDrain(d.between(0, 5))
}

func drainUnderBudget(d *draft) {
	d.replicated("web", d.between(3, 7))
	d.someBudget("web")
	d.deployForDrain(pick[int32](d, 0, 1, 3, plenty))
}

// drainUnderOddBudget has pods that crash, two budgets on one pod, or a budget that the change deletes.
func drainUnderOddBudget(d *draft) {
	web := d.deployment("web", d.between(3, 5))
	budget := d.someBudget("web")
	switch d.between(1, 3) {
	case 1:
		web.Spec.Template.Spec.Containers[0].Image = crashingImage
		budget.Spec.UnhealthyPodEvictionPolicy = pick(d, nil, new(policyv1.AlwaysAllow))
	case 2:
		d.budget("second-budget", "web").Spec.MaxUnavailable = d.amount("100%")
	case 3:
		defer d.remove(budget)
	}
	d.deployForDrain(plenty)
}

func drainJob(d *draft) {
	batch := d.job("batch", d.between(3, 5))
	// Only then does the controller's back-off count from the time that the stand-in kubelet reports.
	batch.Spec.PodReplacementPolicy = new(batchv1.Failed)
	if d.oneIn(2) {
		d.someBudget("batch")
	} else {
		batch.Spec.BackoffLimit = pick(d, nil, new(int32(0)))
	}
	d.deployForDrain(pick[int32](d, 0, plenty))
}

// deleteWorkload frees room, which another workload may want.
func deleteWorkload(d *draft) {
	old := d.replicated("old", d.between(1, 3)).object
	if d.oneIn(4) {
		old = d.job("batch", d.between(1, 3))
	}
	web := d.replicated("web", d.between(1, 2))
	d.deploy(0)

	d.remove(old)
	*web.replicas += d.between(0, 3)
}
