package change_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

func TestAChangeSpeaksItsGroupsFile(t *testing.T) {
	label := change.Change{Action: change.DeclareLabel, NodeGroup: "id", Key: "team", Value: "ml"}
	gpu := change.Change{Action: change.DeclareResource, NodeGroup: "id", Key: "amd.com/gpu", Value: "1"}
	raise := change.Change{Action: change.RaiseMaxSize, NodeGroup: "id", From: 2, To: 5}
	in := func(tool cloudfiles.Tool, platform cloudfiles.Platform) change.File {
		return change.File{Pool: cloudfiles.Pool{Name: "web", Tool: tool, Platform: platform}, SetsSizes: true}
	}
	assert.Contains(t, label.In(in(cloudfiles.CloudCLI, cloudfiles.ASG)), "add the tag k8s.io/cluster-autoscaler/node-template/label/team=ml to id")
	assert.Contains(t, label.In(in(cloudfiles.ClusterFile, cloudfiles.Kops)), "team: ml to the nodeLabels of InstanceGroup web")
	assert.Contains(t, label.In(in(cloudfiles.Terraform, cloudfiles.GKE)), `"team" = "ml" to the node_config.labels of web`)
	assert.Contains(t, gpu.In(in(cloudfiles.CloudCLI, cloudfiles.AKS)), "node-template_resources_amd.com_gpu=1 to web")
	assert.Equal(t, "raise the --max-nodes of web from 2 to 5", raise.In(in(cloudfiles.CloudCLI, cloudfiles.GKE)))

	assert.Equal(t, label.String(), label.In(change.File{}))
	assert.Equal(t, raise.String(), raise.In(change.File{Pool: in(cloudfiles.CloudCLI, cloudfiles.GKE).Pool}))
}
