package judge

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// podQuota allows so many pods of one slot. The case is alone, so that no other workload takes from it.
func (d *draft) podQuota(pods int32) *v1.ResourceQuota {
	d.alone = true
	return d.quota(pick(d, v1.ResourcePods, v1.ResourceRequestsCPU, v1.ResourceCPU, "count/pods"), pods)
}

func scaleUnderQuota(d *draft) {
	web := d.replicated("web", d.between(1, 3))
	d.podQuota(*web.replicas + d.between(0, 2))
	d.deploy(plenty)

	*web.replicas += d.between(1, 3)
}

func rollUnderQuota(d *draft) {
	web := d.replicated("web", d.between(1, 4))
	d.podQuota(*web.replicas + d.between(0, 1))
	d.deploy(plenty)

	newImage(web.template)
}

// easeQuota raises or deletes a quota that holds pods back.
func easeQuota(d *draft) {
	web := d.replicated("web", d.between(3, 5))
	quota := d.podQuota(*web.replicas - 2)
	d.deploy(d.between(-1, 1))

	if d.oneIn(3) {
		d.remove(quota)
		return
	}
	for name := range quota.Spec.Hard {
		quota.Spec.Hard[name] = *resource.NewQuantity(int64(*web.replicas-d.between(0, 1)), resource.DecimalSI)
	}
}

// addUnderQuota meets a quota on pods, one on Deployments, or one on limits, which the new pods lack.
func addUnderQuota(d *draft) {
	d.alone = true
	d.deployment("old", 1).Spec.Template.Spec.Containers[0].Resources.Limits = cpu("1")
	d.quota(pick(d, v1.ResourcePods, v1.ResourceLimitsCPU, "count/deployments.apps"), d.between(1, 3))
	d.deploy(plenty)

	if d.oneIn(3) {
		d.job("batch", d.between(1, 3))
		return
	}
	d.deployment("web", d.between(1, 3))
}

func changeUnderLimitRange(d *draft) {
	d.alone = true
	web := d.replicated("web", d.between(1, 3))
	d.limitRange(pick(d,
		v1.LimitRangeItem{Max: cpu("2")},
		v1.LimitRangeItem{Default: cpu("2")},
		v1.LimitRangeItem{Min: cpu("1")},
		v1.LimitRangeItem{DefaultRequest: cpu("100")},
		v1.LimitRangeItem{Default: cpu("2"), MaxLimitRequestRatio: cpu("2")},
	))
	d.deploy(plenty)

	web.template.Spec.Containers[0].Resources = pick(d,
		v1.ResourceRequirements{},
		v1.ResourceRequirements{Requests: cpu("500m")},
		v1.ResourceRequirements{Requests: cpu("2")},
		v1.ResourceRequirements{Requests: cpu("3")},
		v1.ResourceRequirements{Requests: cpu("1"), Limits: cpu("3")},
	)
}

// changeUnderAdmission makes a template that is valid, and whose pods an admission plugin may refuse.
func changeUnderAdmission(d *draft) {
	d.podSecurity = pick(d, "privileged", "baseline", "baseline")
	web := d.replicated("web", d.between(1, 3))
	d.deploy(plenty)

	spec := &web.template.Spec
	pick(d,
		func() { spec.HostPID = true },
		func() { spec.HostIPC = true },
		func() { spec.PriorityClassName = "missing" },
		func() { spec.RuntimeClassName = new("missing") },
	)()
}
