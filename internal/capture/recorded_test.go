package capture_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

func autoscalerDeployment(replicas, args, status string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata: {name: cluster-autoscaler, uid: u}
spec:
  replicas: ` + replicas + `
  template: {spec: {containers: [{name: main, image: cluster-autoscaler, command: [./cluster-autoscaler, ` + args + `]}]}}
status: {` + status + "}"
}

func TestACaptureNamesAnUnusableFlagWithoutItsValue(t *testing.T) {
	text := captureOf(t, autoscalerDeployment("1", "--max-nodes-total=PRIVATE, --nodes=PRIVATE", ""))
	assert.Contains(t, diagnosticsOf(t, text).Warnings()[0], "--max-nodes-total has a value that cannot be used")
}

func TestACaptureRecordsThatTheAutoscalerIsDownUntilAManifestStartsIt(t *testing.T) {
	running := autoscalerDeployment("1", "--v=4", "readyReplicas: 1")
	for want, dump := range map[string]string{
		"is scaled to 0":           autoscalerDeployment("0", "--v=4", ""),
		"has no pod that is ready": autoscalerDeployment("1", "--v=4", "unavailableReplicas: 1"),
	} {
		text := captureOf(t, dump)
		assert.Contains(t, diagnosticsOf(t, text).Warnings()[0], want)
		assert.Empty(t, diagnosticsOf(t, text, running).Where((*diag.Kind).Bears))
	}
}

func TestRestatingAnAutoscalerThatIsDownDoesNotStartIt(t *testing.T) {
	dump := autoscalerDeployment("1", "--v=4", "unavailableReplicas: 1")
	restated := strings.Replace(autoscalerDeployment("1", "--v=4", ""), ", uid: u", "", 1)
	for _, text := range []string{dump, captureOf(t, dump)} {
		assert.Contains(t, diagnosticsOf(t, text, restated).Warnings()[0], "has no pod that is ready")
		assert.Empty(t, diagnosticsOf(t, text, strings.Replace(restated, "--v=4", "--v=5", 1)))
	}
}

func TestAManifestWithoutReplicasLeavesTheAutoscalerStopped(t *testing.T) {
	dump := autoscalerDeployment("0", "--v=4", "")
	manifest := strings.NewReplacer(", uid: u", "", "  replicas: 0\n", "").Replace(dump)
	for _, text := range []string{dump, captureOf(t, dump)} {
		assert.Contains(t, diagnosticsOf(t, text, manifest).Warnings()[0], "is scaled to 0")
	}
}
