package judge

import (
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func newImage(template *v1.PodTemplateSpec) { template.Spec.Containers[0].Image = "app:2" }

func tooLarge(template *v1.PodTemplateSpec) {
	template.Spec.Containers[0].Resources.Requests = cpu("100")
}

func noSuchNode(template *v1.PodTemplateSpec) { template.Spec.NodeSelector[diskLabel] = "tape" }

func hostPort(template *v1.PodTemplateSpec) {
	template.Spec.Containers[0].Ports = []v1.ContainerPort{{ContainerPort: 80, HostPort: 8080}}
}

func antiAffinity(template *v1.PodTemplateSpec) {
	term := v1.PodAffinityTerm{TopologyKey: v1.LabelHostname, LabelSelector: selector(template.Labels["app"])}
	apart := &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{term}}
	template.Spec.Affinity = &v1.Affinity{PodAntiAffinity: apart}
}

// roll gives new pods that fit where the old ones do, or nowhere.
func (d *draft) roll(template *v1.PodTemplateSpec) {
	pick(d, newImage, newImage, tooLarge, noSuchNode)(template)
}

func (d *draft) amount(choices ...string) *intstr.IntOrString {
	return new(intstr.Parse(pick(d, choices...)))
}

// rollingUpdate may be the default, which is left out.
func (d *draft) rollingUpdate() appsv1.DeploymentStrategy {
	bounds := pick(d,
		nil,
		&appsv1.RollingUpdateDeployment{MaxSurge: d.amount("1", "2", "50%", "100%"), MaxUnavailable: d.amount("0")},
		&appsv1.RollingUpdateDeployment{MaxSurge: d.amount("0"), MaxUnavailable: d.amount("1", "2", "10%", "50%")},
		&appsv1.RollingUpdateDeployment{MaxSurge: d.amount("1", "30%"), MaxUnavailable: d.amount("1", "34%", "100%")},
	)
	return appsv1.DeploymentStrategy{RollingUpdate: bounds}
}

var recreate = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}

// otherThan is a count from 0 to 7.
func (d *draft) otherThan(count int32) int32 { return (count + d.between(1, 7)) % 8 }

func rollDeployment(d *draft) {
	web := d.deployment("web", d.between(1, 6))
	web.Spec.Strategy = d.rollingUpdate()
	d.deploy(d.between(0, 2))

	d.roll(&web.Spec.Template)
}

func recreateDeployment(d *draft) {
	web := d.deployment("web", d.between(1, 4))
	web.Spec.Strategy = pick(d, recreate, d.rollingUpdate())
	d.deploy(d.between(0, 1))

	web.Spec.Strategy = recreate
	web.Spec.Replicas = new(d.between(1, 5))
	d.roll(&web.Spec.Template)
}

func rollOnePerNode(d *draft) {
	web := d.replicated("web", d.nodes-d.between(0, 1))
	pick(d, antiAffinity, hostPort)(web.template)
	d.deploy(plenty)

	newImage(web.template)
}

func scale(d *draft) {
	web := d.deployment("web", d.between(0, 5))
	d.deploy(d.between(0, 2))

	web.Spec.Replicas = new(d.otherThan(*web.Spec.Replicas))
}

// scaleAndRoll has plenty of room, or pods of both templates would race for it.
func scaleAndRoll(d *draft) {
	web := d.deployment("web", d.between(1, 4))
	web.Spec.Strategy = d.rollingUpdate()
	d.deploy(plenty)

	web.Spec.Replicas = new(max(1, d.otherThan(*web.Spec.Replicas)))
	d.roll(&web.Spec.Template)
}

// changeStuckRollout rolls back, rolls on to a third template, or scales while both are there.
func changeStuckRollout(d *draft) {
	web := d.deployment("web", d.between(2, 5))
	web.Spec.Strategy = d.rollingUpdate()
	d.deploy(d.between(0, 2))

	if d.oneIn(3) {
		d.editDeployment(web.Name, requestPatch(`{"memory": "100Gi"}`))
		*web.Spec.Replicas += d.between(1, 3)
		return
	}
	d.editDeployment(web.Name, requestPatch(`{"cpu": "100"}`))
	if d.oneIn(2) {
		newImage(&web.Spec.Template)
	}
}

func repairCrashing(d *draft) {
	web := d.replicated("web", d.between(1, 3))
	web.template.Spec.Containers[0].Image = crashingImage
	d.deploy(plenty)

	newImage(web.template)
}

func addWorkload(d *draft) {
	d.deployment("old", d.between(1, 3))
	d.deploy(d.between(0, 4))

	pick(d,
		func() { d.deployment("web", d.between(1, 4)) },
		func() { d.statefulSet("store", d.between(1, 4)) },
		func() { d.job("batch", d.between(1, 4)) },
		func() { d.daemonSet("logs").Spec.Template.Spec.Containers[0].Resources.Requests = cpu("1") },
	)()
}

func rollOrderedReady(d *draft) { rollStatefulSet(d, appsv1.OrderedReadyPodManagement) }

func rollParallel(d *draft) { rollStatefulSet(d, appsv1.ParallelPodManagement) }

func rollStatefulSet(d *draft, policy appsv1.PodManagementPolicyType) {
	store := d.statefulSet("store", d.between(1, 4))
	store.Spec.PodManagementPolicy = policy
	d.deploy(d.between(0, 2))

	d.roll(&store.Spec.Template)
	if d.oneIn(3) {
		*store.Spec.Replicas += d.between(1, 2)
	}
}

func rollPartition(d *draft) {
	store := d.statefulSet("store", d.between(2, 5))
	d.deploy(d.between(0, 1))

	partition := d.between(1, *store.Spec.Replicas-1)
	store.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: &partition}
	d.roll(&store.Spec.Template)
}

func scaleStatefulSet(d *draft) {
	store := d.statefulSet("store", d.between(1, 4))
	d.deploy(d.between(0, 2))

	store.Spec.Replicas = new(d.otherThan(*store.Spec.Replicas))
}

// changeOnDelete keeps to a template that can run: the verdict fails one that cannot, though no pod shows it yet.
func changeOnDelete(d *draft) {
	store := d.statefulSet("store", d.between(1, 3))
	store.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	logs := d.daemonSet("logs")
	logs.Spec.UpdateStrategy.Type = appsv1.OnDeleteDaemonSetStrategyType
	d.deploy(d.between(0, 1))

	newImage(&store.Spec.Template)
	newImage(&logs.Spec.Template)
	*store.Spec.Replicas += d.between(0, 2)
}

func onlySSD(template *v1.PodTemplateSpec) { template.Spec.NodeSelector[diskLabel] = "ssd" }

func rollDaemonSet(d *draft) {
	logs := d.daemonSet("logs")
	logs.Spec.UpdateStrategy.RollingUpdate = pick(d, nil, &appsv1.RollingUpdateDaemonSet{MaxUnavailable: d.amount("2", "40%", "100%")})
	d.deploy(d.between(0, 2))

	pick(d, newImage, tooLarge, onlySSD)(&logs.Spec.Template)
}

func surgeDaemonSet(d *draft) {
	logs := d.daemonSet("logs")
	logs.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxSurge: d.amount("1", "2", "40%"), MaxUnavailable: d.amount("0")}
	if d.oneIn(3) {
		hostPort(&logs.Spec.Template)
	}
	d.deploy(d.between(0, 2))

	pick(d, newImage, newImage, tooLarge)(&logs.Spec.Template)
}

func changeParallelism(d *draft) {
	batch := d.job("batch", d.between(1, 4))
	d.deploy(d.between(0, 2))

	batch.Spec.Parallelism = new(d.otherThan(*batch.Spec.Parallelism))
}

func toggleSuspend(d *draft) {
	batch := d.job("batch", d.between(1, 4))
	suspended := d.oneIn(2)
	batch.Spec.Suspend = new(suspended)
	spare := d.between(0, 1)
	if suspended {
		spare = -spare
	}
	d.deploy(spare)

	batch.Spec.Suspend = new(!suspended)
	if suspended && d.oneIn(2) {
		batch.Spec.Suspend = nil
	}
}
