package testinput

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/run"
)

// Running is a ReplicaSet as a dump has it, with a ready pod on each of some nodes. metadata and spec go into its pods and its template.
func Running(name, cpu, metadata, spec string, nodes ...string) string {
	labels := "labels: {app: " + name + "}, " + metadata
	documents := []string{fmt.Sprintf(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: %s, uid: %[1]s},
	  spec: {replicas: %d, selector: {matchLabels: {app: %[1]s}}, template: {metadata: {%[3]s}, spec: %s}}}`, name, len(nodes), labels, PodSpec(cpu, spec))}
	for i, node := range nodes {
		owned := fmt.Sprintf("uid: %s-%d, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %[1]s, uid: %[1]s, controller: true}], %[3]s", name, i, labels)
		documents = append(documents, Pod(fmt.Sprint(name, "-", i), cpu, owned, "nodeName: "+node+", "+spec))
	}
	return strings.Join(documents, "\n---\n")
}

// Nodes are members of one group, each with its hostname.
func Nodes(pool string, names ...string) string {
	documents := make([]string, len(names))
	for i, name := range names {
		documents[i] = Node(name, pool+", kubernetes.io/hostname: "+name, "", "", "")
	}
	return strings.Join(documents, "\n---\n")
}

// Budget is a PodDisruptionBudget of the pods with the label app=NAME.
func Budget(name, app, spec string) string {
	return `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: ` + name + `}, spec: {selector: {matchLabels: {app: ` + app + `}}, ` + spec + `}}`
}

// Prepare fails the test on bad input.
func Prepare(t testing.TB, documents ...string) *run.Prepared {
	t.Helper()
	prepared, err := run.Prepare(t.Context(), Store(t, documents...), nil)
	require.NoError(t, err)
	return prepared
}

// HPA scales the Deployment of its name.
func HPA(name string, least, most int) string {
	return fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s},
	  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, minReplicas: %d, maxReplicas: %d}}`, name, least, most)
}
