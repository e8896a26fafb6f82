package verdict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// join makes one file of some objects.
func join(objects ...string) string { return strings.Join(objects, "\n---\n") }

func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name, rest)
}

// dumped is an object as a cluster has it.
func dumped(object string) string {
	return strings.Replace(object, "metadata: {", "metadata: {uid: u, ", 1)
}

func template(name, cpu, spec string) string {
	return "template: {metadata: {labels: {app: " + name + "}}, spec: " + withImage("v1", in.PodSpec(cpu, spec)) + "}"
}

func withImage(tag, spec string) string {
	return strings.Replace(spec, "name: main,", "name: main, image: 'app:"+tag+"',", 1)
}

// bumped has another image, and is otherwise the same.
func bumped(manifest string) string { return strings.Replace(manifest, "app:v1", "app:v2", 1) }

func deployment(name string, replicas int, cpu, podSpec string) string {
	return object("apps/v1", "Deployment", name, fmt.Sprintf("spec: {replicas: %d, %s}", replicas, template(name, cpu, podSpec)))
}

// with adds fields to an object's spec.
func with(fields, object string) string {
	return strings.Replace(object, "spec: {", "spec: {"+fields+", ", 1)
}

func cronJob(cpu, podSpec string) string {
	return object("batch/v1", "CronJob", "nightly", "spec: {schedule: '0 3 * * *', jobTemplate: {spec: {"+template("nightly", cpu, podSpec)+"}}}")
}

// replica is a pod of a Deployment in a dump. It is pending if node is empty.
func replica(name string, index int, cpu, podSpec, node string) string {
	metadata := fmt.Sprintf("uid: %s-%d, labels: {app: %[1]s, pod-template-hash: h}, "+
		"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %[1]s-h, uid: h, controller: true}]", name, index)
	return withImage("v1", in.Pod(fmt.Sprintf("%s-h-x%d", name, index), cpu, metadata, "nodeName: '"+node+"', "+podSpec))
}

// running is a Deployment in a dump, with one pod for each of the nodes.
func running(name, cpu, podSpec string, nodes ...string) string {
	objects := []string{dumped(deployment(name, len(nodes), cpu, podSpec))}
	for i, node := range nodes {
		objects = append(objects, replica(name, i, cpu, podSpec, node))
	}
	return join(objects...)
}

// node has 4 cores, and is in the group g.
func node(name, labels string) string { return in.Node(name, "g, "+labels, "uid: "+name, "", "") }

// cluster has two nodes in a group of that minimum and this maximum, with 3 cores free on each.
func cluster(maxSize int, more ...string) string {
	group := in.Group("g", "4", fmt.Sprintf("minSize: 2, maxSize: %d, pricePerHour: 1", maxSize))
	return join(append([]string{group, node("n1", ""), node("n2", ""), running("web", "1", "", "n1", "n2")}, more...)...)
}

// simulate lays the files over each other, and runs until the cluster is at rest.
func simulate(t *testing.T, files ...string) verdict.Run {
	t.Helper()
	return overlay(t, &objects.Store{}, files...)
}

func read(t *testing.T, store *objects.Store, files ...string) {
	t.Helper()
	for i, text := range files {
		if text != "" {
			require.NoError(t, store.Read(t.Context(), manifest.FromBytes(fmt.Sprint(i, ".yaml"), []byte("---\n"+text))))
		}
	}
}

func overlay(t *testing.T, store *objects.Store, files ...string) verdict.Run {
	t.Helper()
	read(t, store, files...)
	prepared, err := run.Prepare(t.Context(), store, []flags.Arg{{Name: "until-stable", Value: "true"}})
	require.NoError(t, err)
	simulation, err := prepared.Simulate(t.Context())
	require.NoError(t, err)
	return simulation.Run
}

// sides lays two versions of the manifests over one dump.
func sides(t *testing.T, dump, before, after string) (verdict.Run, verdict.Run) {
	t.Helper()
	base := &objects.Store{}
	read(t, base, dump)
	earlier := base.Clone()
	read(t, earlier, before)
	earlier.Previous = earlier.Since(base)
	base.Previous = earlier.Previous
	return overlay(t, earlier), overlay(t, base, after)
}

// brief is the state, and then each reason's kind with its first subject.
func brief(status verdict.Status) string {
	parts := []string{string(status.State)}
	for _, reason := range status.Reasons {
		parts = append(parts, reason.Kind+"("+strings.TrimPrefix(reason.Subjects[0].Name, "default/")+")")
	}
	return strings.Join(parts, " ")
}
