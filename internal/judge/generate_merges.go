package judge

import (
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
)

func podSpecPatch(spec string) string { return `{"spec": {"template": {"spec": ` + spec + `}}}` }

func requestPatch(requests string) string {
	return podSpecPatch(`{"containers": [{"name": "main", "resources": {"requests": ` + requests + `}}]}`)
}

func asJSON(value any) string { return string(must(json.Marshal(value))) }

// dropReplicas takes a workload to one pod, and may give its room to a new one.
func dropReplicas(d *draft) {
	web := d.deployment("web", d.between(2, 5))
	d.deploy(0)

	web.Spec.Replicas = nil
	if d.oneIn(2) {
		d.deployment("api", d.between(1, 4))
	}
}

func dropToleration(d *draft) {
	d.dedicated = true
	web := d.replicated("web", d.between(1, 4))
	d.deploy(d.between(0, 2))

	web.template.Spec.Tolerations = web.template.Spec.Tolerations[:1]
}

func sidecar(template *v1.PodTemplateSpec) {
	template.Spec.Containers = append(template.Spec.Containers, container("sidecar", "1"))
}

// dropConstraint drops what kept the pods from being more, and asks for more.
func dropConstraint(d *draft) {
	d.alone = true
	web := d.deployment("web", 1)
	web.Spec.Strategy = recreate
	pick(d, onlySSD, antiAffinity, hostPort, sidecar)(&web.Spec.Template)
	d.deploy(2*d.nodes - 1)

	web.Spec.Template = d.template("web", "1")
	web.Spec.Replicas = new(2*d.nodes + d.between(-1, 1))
}

// dropStrategy brings back the default, which needs room for a surge below four replicas.
func dropStrategy(d *draft) {
	web := d.deployment("web", d.between(1, 5))
	noSurge := appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: d.amount("0"), MaxUnavailable: d.amount("1")}}
	web.Spec.Strategy = pick(d, recreate, noSurge)
	d.deploy(d.between(0, 1))

	web.Spec.Strategy = appsv1.DeploymentStrategy{}
	newImage(&web.Spec.Template)
}

func keepLivePause(d *draft) {
	web := d.deployment("web", d.between(1, 3))
	d.deploy(d.between(0, 1))
	d.editDeployment(web.Name, `{"spec": {"paused": true}}`)

	newImage(&web.Spec.Template)
	*web.Spec.Replicas += d.between(0, 1)
}

// meetLiveReplicas keeps the cluster's count only if neither manifest has one.
func meetLiveReplicas(d *draft) {
	web := d.deployment("web", d.between(2, 4))
	live := *web.Spec.Replicas + pick[int32](d, -1, 1)
	if d.oneIn(2) {
		web.Spec.Replicas = nil
	}
	d.deploy(1)
	d.editDeployment(web.Name, fmt.Sprintf(`{"spec": {"replicas": %d}}`, live))

	if web.Spec.Replicas == nil {
		newImage(&web.Spec.Template)
	}
}

// keepLiveTemplate has a field that only the cluster's template has. All but the restart allow one pod to a node.
func keepLiveTemplate(d *draft) {
	d.alone = true
	web := d.deployment("web", d.between(1, d.nodes))
	web.Spec.Strategy = recreate
	d.deploy(3*d.nodes - d.slots)

	apart := d.template("web", "1")
	antiAffinity(&apart)
	d.editDeployment(web.Name, pick(d,
		requestPatch(`{"memory": "10Gi"}`),
		podSpecPatch(`{"affinity": `+asJSON(apart.Spec.Affinity)+`}`),
		podSpecPatch(`{"containers": [`+asJSON(container("sidecar", "1"))+`]}`),
		`{"spec": {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "2020-01-01T00:00:00Z"}}}}}`,
	))

	web.Spec.Replicas = new(d.nodes + d.between(0, 2))
	if d.oneIn(2) {
		newImage(&web.Spec.Template)
	}
}

// loseLiveToleration shows that the manifest's list replaces the cluster's whole.
func loseLiveToleration(d *draft) {
	d.alone = true
	d.dedicated = true
	web := d.deployment("web", d.between(1, 3))
	web.Spec.Strategy = d.rollingUpdate()
	both := web.Spec.Template.Spec.Tolerations
	web.Spec.Template.Spec.Tolerations = both[:1]
	d.deploy(plenty)
	d.editDeployment(web.Name, podSpecPatch(`{"tolerations": `+asJSON(both)+`}`))

	newImage(&web.Spec.Template)
}
