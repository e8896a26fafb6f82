package judge

import (
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Most of these also ask for one more pod, which shows whether the old object runs on.

func breakTemplate(d *draft) {
	web := d.replicated("web", d.between(1, 3))
	d.deploy(plenty)

	if d.oneIn(3) {
		web = d.replicated("api", 1)
	}
	*web.replicas++
	spec := &web.template.Spec
	main := &spec.Containers[0]
	pick(d,
		func() { main.Resources.Limits = cpu("500m") },
		func() { main.Resources.Requests["example.com/gpu"] = resource.MustParse("1") },
		func() { main.Resources.Requests[v1.ResourceMemory] = resource.MustParse("-1Gi") },
		func() { main.Name = "Main_1" },
		func() { main.Ports = []v1.ContainerPort{{ContainerPort: 70000}} },
		func() { main.VolumeMounts = []v1.VolumeMount{{Name: "missing", MountPath: "/data"}} },
		func() { main.ReadinessProbe = &v1.Probe{PeriodSeconds: 5} },
		func() { spec.Containers = append(spec.Containers, *main) },
		func() { spec.RestartPolicy = v1.RestartPolicyNever },
		func() { spec.Tolerations[0].Operator = v1.TolerationOpExists },
		func() { web.template.Labels["app"] = "other" },
		func() { web.template.Labels["version"] = "1.0+build" },
	)()
}

func breakSpec(d *draft) {
	web := d.deployment("web", d.between(1, 3))
	d.deploy(plenty)

	spec := &web.Spec
	*spec.Replicas++
	bounds := func(surge, unavailable string) *appsv1.RollingUpdateDeployment {
		return &appsv1.RollingUpdateDeployment{MaxSurge: d.amount(surge), MaxUnavailable: d.amount(unavailable)}
	}
	pick(d,
		func() { spec.Replicas = new(int32(-1)) },
		func() { spec.Strategy.RollingUpdate = bounds("0", "0") },
		func() { spec.Strategy.RollingUpdate = bounds("1", "110%") },
		func() {
			spec.Strategy = appsv1.DeploymentStrategy{Type: recreate.Type, RollingUpdate: bounds("1", "1")}
		},
		func() { spec.MinReadySeconds = 900 }, // Above the default deadline for progress.
		func() {
			d.daemonSet("logs").Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxSurge: d.amount("1")}
		},
		func() { d.job("batch", 1).Spec.Template.Spec.RestartPolicy = "" },
		func() {
			budget := d.budget("budget", "web")
			budget.Spec.MinAvailable = d.amount("1")
			budget.Spec.MaxUnavailable = d.amount("1")
		},
	)()
}

func narrow(selector *metav1.LabelSelector, template *v1.PodTemplateSpec) {
	selector.MatchLabels["tier"] = "front"
	template.Labels["tier"] = "front"
}

func changeImmutable(d *draft) {
	web := d.deployment("web", 1)
	logs := d.daemonSet("logs")
	store := d.statefulSet("store", d.between(1, 2))
	store.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	d.deploy(plenty)

	*web.Spec.Replicas++
	*store.Spec.Replicas++
	claim := v1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data"}}
	claim.Spec.AccessModes = []v1.PersistentVolumeAccessMode{v1.ReadWriteOnce}
	claim.Spec.Resources.Requests = v1.ResourceList{v1.ResourceStorage: resource.MustParse("1Gi")}
	pick(d,
		func() { narrow(web.Spec.Selector, &web.Spec.Template) },
		func() { narrow(logs.Spec.Selector, &logs.Spec.Template) },
		func() { narrow(store.Spec.Selector, &store.Spec.Template) },
		func() { store.Spec.ServiceName = "other" },
		func() { store.Spec.PodManagementPolicy = "" }, // Dropped, so it would go back to OrderedReady.
		func() { store.Spec.VolumeClaimTemplates = []v1.PersistentVolumeClaim{claim} },
	)()
}

func changeImmutableJob(d *draft) {
	batch := d.job("batch", d.between(1, 3))
	d.deploy(plenty)

	*batch.Spec.Parallelism++
	pick(d,
		func() { newImage(&batch.Spec.Template) },
		func() { onlySSD(&batch.Spec.Template) },
		func() { batch.Spec.Completions = new(int32(9)) },
	)()
}
