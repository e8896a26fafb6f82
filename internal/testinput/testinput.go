// Package testinput writes small scenarios for tests. A parameter such as spec is more YAML for that field, or empty.
package testinput

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// Args is an Autoscaler with these comma-separated flags.
func Args(args string) string {
	return `{apiVersion: scaleupsim/v1, kind: Autoscaler, metadata: {name: default}, spec: {args: [` + args + `]}}`
}

// Group is a NodeGroup whose nodes have 16Gi and the label pool=NAME.
func Group(name, cpu, spec string) string {
	return `{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: ` + name + `}, spec: {nodeSelector: {pool: ` + name + `},
	  template: {labels: {pool: ` + name + `}, capacity: {cpu: ` + cpu + `, memory: 16Gi}}, ` + spec + `}}`
}

// Node has 4 cores and 16Gi.
func Node(name, pool, metadata, spec, status string) string {
	return `{apiVersion: v1, kind: Node, metadata: {name: ` + name + `, labels: {pool: ` + pool + `}, ` + metadata + `},
	  spec: {` + spec + `}, status: {capacity: {cpu: 4, memory: 16Gi}, ` + status + `}}`
}

// PodSpec has one container.
func PodSpec(cpu, spec string) string {
	return `{containers: [{name: main, resources: {requests: {cpu: ` + cpu + `}}}], ` + spec + `}`
}

// Pod has no owner.
func Pod(name, cpu, metadata, spec string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, ` + metadata + `}, spec: ` + PodSpec(cpu, spec) + `}`
}

// Deployment makes pods with the label app=NAME.
func Deployment(name, replicas, cpu, spec string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: ` + name + `}, spec: {replicas: ` + replicas + `,
	  selector: {matchLabels: {app: ` + name + `}}, template: {metadata: {labels: {app: ` + name + `}}, spec: ` + PodSpec(cpu, spec) + `}}}`
}

// Buffer is the CapacityBuffer "spare".
func Buffer(spec, status string) string {
	return `{apiVersion: autoscaling.x-k8s.io/v1beta1, kind: CapacityBuffer, metadata: {name: spare}, spec: {` + spec + `}, status: {` + status + `}}`
}

// Quota is the CapacityQuota "team".
func Quota(resources, selector string) string {
	return `{apiVersion: autoscaling.x-k8s.io/v1beta1, kind: CapacityQuota, metadata: {name: team},
	  spec: {limits: {resources: {` + resources + `}}, selector: {` + selector + `}}}`
}

// Store reads the objects as one file.
func Store(t testing.TB, documents ...string) *objects.Store {
	t.Helper()
	var store objects.Store
	require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in.yaml", []byte("---\n"+strings.Join(documents, "\n---\n")))))
	return &store
}

// Run simulates the objects, with details, fixes and findings.
func Run(t testing.TB, documents ...string) *run.Outcome {
	t.Helper()
	outcome, err := Prepare(t, documents...).Outcome(t.Context(), result.Extras{Details: true, Fixes: true, Findings: true})
	require.NoError(t, err)
	return outcome
}
