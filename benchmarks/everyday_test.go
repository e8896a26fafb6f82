package benchmarks_test

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The everyday shapes each have about 1,000 pending pods, most of them beside 100 busy nodes. At scale 10 they compare with mixed.
var everydayWorkloads = []workload{
	{"volumes", volumes, map[scale]answer{1: {"t0a", 250, 1000, 0, 0}, 10: {"t0a", 2500, 10_000, 0, 0}}},
	{"ephemeral", ephemeral, map[scale]answer{1: {"t0a", 250, 1000, 0, 0}, 10: {"t0a", 2500, 10_000, 0, 0}}},
	{"apart", apart, map[scale]answer{1: {"t0a", 126, 999, 0, 0}, 10: {"t0a", 1251, 9990, 0, 0}}},
	{"ports", ports, map[scale]answer{1: {"t0a", 100, 1000, 0, 0}, 10: {"t0a", 1000, 10_000, 0, 0}}},
	{"claims", claims, map[scale]answer{1: {"accel", 32, 1000, 0, 0}, 10: {"accel", 313, 10_000, 0, 0}}},
	{"daemons", daemons, map[scale]answer{1: {"g0", 67, 1000, 0, 0}, 10: {"g0", 667, 10_000, 0, 0}}},
	{"runners", runners, map[scale]answer{1: {"", 0, 0, 0, 1000}, 10: {"", 0, 0, 0, 10_000}}},
}

func (c *clusterBuilder) volumeClaim(name string) *v1.PersistentVolumeClaim {
	c.Cluster.StorageClasses = []*storagev1.StorageClass{{
		ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Provisioner: "disk.example.com", VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}}
	claim := &v1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: v1.PersistentVolumeClaimSpec{
		AccessModes: []v1.PersistentVolumeAccessMode{v1.ReadWriteOnce}, StorageClassName: new("disk"),
		Resources: v1.VolumeResourceRequirements{Requests: v1.ResourceList{v1.ResourceStorage: resource.MustParse("10Gi")}},
	}}
	c.Cluster.PersistentVolumeClaims = append(c.Cluster.PersistentVolumeClaims, claim)
	return claim
}

// volumes is StatefulSets with a new claim for each pod, in a cluster that has as many bound volumes.
func volumes(c *clusterBuilder, s scale) {
	c.fleet(3)
	c.busyNodes(s.of(100))
	for i := range s.of(1000) {
		claim := c.volumeClaim(fmt.Sprint("old-", i))
		claim.Spec.VolumeName = claim.Name
		c.Cluster.PersistentVolumes = append(c.Cluster.PersistentVolumes, &v1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: claim.Name},
			Spec:       v1.PersistentVolumeSpec{StorageClassName: "disk", ClaimRef: &v1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name}},
		})
	}
	for w := range s.of(10) {
		c.deployment(fmt.Sprint("db", w), 100, 1000, 2048, func(pod *v1.Pod) {
			source := &v1.PersistentVolumeClaimVolumeSource{ClaimName: c.volumeClaim("data-" + pod.Name).Name}
			pod.Labels[appsv1.StatefulSetPodNameLabel] = pod.Name
			pod.Spec.Volumes = []v1.Volume{{Name: "data", VolumeSource: v1.VolumeSource{PersistentVolumeClaim: source}}}
		})
	}
}

// ephemeral is one Deployment with a scratch volume for each pod.
func ephemeral(c *clusterBuilder, s scale) {
	c.fleet(3)
	c.busyNodes(s.of(100))
	c.deployment("build", s.of(1000), 1000, 2048, func(pod *v1.Pod) {
		c.volumeClaim(pod.Name + "-scratch").OwnerReferences = controlledBy(pod)
		pod.Spec.Volumes = []v1.Volume{{Name: "scratch", VolumeSource: v1.VolumeSource{Ephemeral: &v1.EphemeralVolumeSource{}}}}
	})
}

// apart is many Deployments of three replicas, each kept on separate nodes.
func apart(c *clusterBuilder, s scale) {
	c.fleet(3)
	c.busyNodes(s.of(100))
	for w := range s.of(333) {
		c.deployment(fmt.Sprint("w", w), 3, 500, 512, keepApart)
	}
}

// ports is game servers, each with a label of its own and one of ten host ports.
func ports(c *clusterBuilder, s scale) {
	c.fleet(3)
	c.busyNodes(s.of(100))
	for i := range s.of(1000) {
		pod := c.pod(fmt.Sprint("match-", i), 200, 256)
		pod.Labels = map[string]string{"match": pod.Name}
		pod.Spec.Containers[0].Ports = []v1.ContainerPort{{HostPort: int32(7000 + i%10), Protocol: v1.ProtocolTCP}}
	}
}

// claims is Deployments of four pods that share one device.
func claims(c *clusterBuilder, s scale) {
	c.accelerators()
	for w := range s.of(250) {
		claim := c.deviceClaim(fmt.Sprint("c", w))
		c.deployment(fmt.Sprint("w", w), 4, 1000, 1024, func(pod *v1.Pod) {
			pod.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "gpu", ResourceClaimName: &claim.Name}}
		})
	}
}

// daemons is 100 empty groups, and 40 DaemonSets that run on each.
func daemons(c *clusterBuilder, s scale) {
	for g := range s.of(100) {
		c.group(fmt.Sprint("g", g), 8, 32+g, nil)
	}
	for d := range 40 {
		set := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("agent", d)}}
		set.Spec.Template.Spec = podSpec(5, 8)
		c.DaemonSets = append(c.DaemonSets, set)
	}
	c.deployment("web", s.of(1000), 500, 512, func(*v1.Pod) {})
}

// runners is CI runners that differ only by a label, and fit none of 30 groups.
func runners(c *clusterBuilder, s scale) {
	c.fleet(10)
	c.busyNodes(s.of(100))
	for i := range s.of(1000) {
		pod := c.pod(fmt.Sprint("runner-", i), 1000, 2048)
		pod.Labels = map[string]string{"app": "runner", "job": pod.Name}
		pod.Spec.NodeSelector = map[string]string{"ci": "true"}
	}
}

// teams is 100 groups, each wanted by one Deployment, so that it takes a loop for each.
func teams(c *clusterBuilder, s scale) {
	for g := range s.of(100) {
		team := map[string]string{"team": fmt.Sprint("team", g)}
		c.group(fmt.Sprint("g", g), 8, 32, team)
		c.deployment(fmt.Sprint("w", g), 10, 1000, 1024, func(pod *v1.Pod) { pod.Spec.NodeSelector = team })
	}
	c.busyNodes(s.of(100))
}
