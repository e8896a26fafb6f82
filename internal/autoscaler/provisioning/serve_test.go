package provisioning_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/fixtures"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/mirror"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// request asks for one pod of 3 cores.
func request(spec, status string) string {
	return `{apiVersion: v1, kind: PodTemplate, metadata: {name: r}, template: {spec: ` + in.PodSpec("3", spec) + "}}\n---\n" +
		`{apiVersion: autoscaling.x-k8s.io/v1, kind: ProvisioningRequest, metadata: {name: r}, status: {` + status + `},
		  spec: {provisioningClassName: ` + provisioning.AtomicScaleUp + `, podSets: [{count: 1, podTemplateRef: {name: r}}]}}`
}

func TestABookingKeepsItsRoomWhateverItsScheduler(t *testing.T) {
	outcome := in.Run(t, in.Args("--enable-provisioning-requests, --allowed-scheduler-names=default-scheduler"),
		in.Group("g", "4", "maxSize: 9"), in.Node("n1", "g", "", "", ""), in.Pod("ordinary", "3", "", ""),
		request("schedulerName: batch", `conditions: [{type: Provisioned, status: "True"}]`))
	assert.Equal(t, []string{"default/ordinary"}, outcome.PodsTriggeredScaleUp)
	assert.Equal(t, 1, outcome.PendingPods)
}

func TestTheLibraryServesRequestsAsTheCommandDoes(t *testing.T) {
	documents := []string{in.Args("--enable-provisioning-requests"), in.Group("g", "4", "maxSize: 9"), request("", "")}
	scenario, err := fixtures.Read(t.Context(), "in.yaml", strings.NewReader("---\n"+strings.Join(documents, "\n---\n")))
	require.NoError(t, err)
	result, err := orchestrator.Simulate(t.Context(), scenario.Input, scenario.Options)
	require.NoError(t, err)
	assert.Equal(t, []orchestrator.ScaleUp{{NodeGroup: "g", NewSize: 1, MaxSize: 9}}, result.ScaleUps)
	assert.Equal(t, mirror.As[*orchestrator.Result](in.Run(t, documents...).Result), result)
}
