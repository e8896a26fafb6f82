package nodegroups_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/capture"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func preparedFrom(t *testing.T, documents ...string) *run.Prepared {
	t.Helper()
	prepared, err := run.Prepare(t.Context(), in.Store(t, documents...), nil)
	require.NoError(t, err)
	require.Len(t, prepared.Found.Groups, 1)
	return prepared
}

// withOptions writes each option after the prefix, in the form of a pair.
func withOptions(prefix, pair string, options ...string) string {
	var pairs []string
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		pairs = append(pairs, strings.NewReplacer("KEY", prefix+name, "VALUE", value).Replace(pair))
	}
	return strings.Join(pairs, ", ")
}

func TestAGroupsOwnScaleDownOptions(t *testing.T) {
	const awsPrefix = "k8s.io/cluster-autoscaler/node-template/autoscaling-options/"
	const plain = `"KEY": "VALUE"`
	all := []string{
		"scaledownutilizationthreshold=0.7", "scaledowngpuutilizationthreshold=0", "scaledownunneededtime=1m", "scaledownunreadytime=1h",
		"ignoredaemonsetsutilization=true", "other=PRIVATE",
	}
	five := decision.NodeGroupScaleDown{
		UtilizationThreshold: new(0.7), GPUUtilizationThreshold: new(0.0), UnneededTime: new(time.Minute), UnreadyTime: new(time.Hour), IgnoreDaemonSets: new(true),
	}
	four := five
	four.IgnoreDaemonSets = nil
	minute := decision.NodeGroupScaleDown{UnneededTime: new(time.Minute)}
	both := decision.NodeGroupScaleDown{UnneededTime: new(time.Minute), UtilizationThreshold: new(0.2)}
	tags := withOptions(awsPrefix, plain, all...)

	asg := func(options ...string) string {
		return `{"AutoScalingGroups": [{"AutoScalingGroupName": "web", "MaxSize": 3, "Tags": [` +
			withOptions(awsPrefix, `{"Key": "KEY", "Value": "VALUE"}`, options...) + `]}]}`
	}
	eksctl := func(list, more string) string {
		return `{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: prod}, ` + list + `: [{name: web, tags: {` + tags + `}, ` + more + `}]}`
	}
	kops := func(machine string) string {
		return `{apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, metadata: {name: web}, spec: {role: Node, machineType: ` + machine + `, cloudLabels: {` + tags + `}}}`
	}
	machines := func(group string, options ...string) string {
		return `{apiVersion: ` + group + `/v1beta1, kind: MachineSet, metadata: {name: web, annotations: {` +
			group + `/cluster-api-autoscaler-node-group-max-size: "3", ` + withOptions(group+"/autoscaling-options-", plain, options...) + `}}, spec: {}}`
	}
	declared := func(spec string) string {
		return `{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: web}, spec: {` + spec + `}}`
	}
	terraform := `{"format_version": "1.0", "terraform_version": "1.9.0", "values": {"root_module": {"resources": [{"mode": "managed", "type": "aws_autoscaling_group", "name": "web",
		"values": {"name": "web", "max_size": 3, "tag": [` + withOptions(awsPrefix, `{"key": "KEY", "value": "VALUE"}`, all...) + `]}}]}}}`
	aks := `{"name": "web", "vmSize": "Standard_D4s_v5", "enableAutoScaling": true, "maxCount": 3, "osType": "Linux", "tags": {` +
		withOptions(strings.ReplaceAll(awsPrefix, "/", "_"), plain, all...) + `}}`

	for name, c := range map[string]struct {
		documents []string
		want      decision.NodeGroupScaleDown
		ignored   bool
	}{
		"auto scaling group":        {documents: []string{asg(all...)}, want: five},
		"Terraform":                 {documents: []string{terraform}, want: five},
		"eksctl":                    {documents: []string{eksctl("nodeGroups", "")}, want: five},
		"eksctl, managed":           {documents: []string{eksctl("managedNodeGroups", "")}},
		"eksctl, tags propagated":   {documents: []string{eksctl("managedNodeGroups", "propagateASGTags: true")}, want: five},
		"kOps on AWS":               {documents: []string{kops("m5.large")}, want: five},
		"kOps on Google Cloud":      {documents: []string{kops("e2-standard-4")}},
		"AKS":                       {documents: []string{aks}, want: four},
		"Cluster API":               {documents: []string{machines("cluster.x-k8s.io", all...)}, want: four},
		"OpenShift":                 {documents: []string{machines("machine.openshift.io", all...)}, want: four},
		"upper case in Cluster API": {documents: []string{machines("cluster.x-k8s.io", "scaledownunneededtime=1M")}, want: minute},
		"upper case on AWS":         {documents: []string{asg("scaledownunneededtime=1M")}, ignored: true},
		"no number":                 {[]string{asg("scaledownutilizationthreshold=50%", "scaledownunneededtime=1m")}, minute, true},
		"not a number":              {documents: []string{asg("scaledownutilizationthreshold=NaN")}, ignored: true},
		"NodeGroup": {
			documents: []string{declared(`maxSize: 3, scaleDown: {utilizationThreshold: 0.7, gpuUtilizationThreshold: 0,
  unneededTime: 1m, unreadyTime: 1h, ignoreDaemonSetsUtilization: true}`)},
			want: five,
		},
		"NodeGroup that replaces": {
			documents: []string{asg("scaledownunneededtime=1m", "scaledownutilizationthreshold=0.7"), declared(`maxSize: 5, scaleDown: {utilizationThreshold: 0.2}`)},
			want:      both,
		},
		"NodeGroup that adds": {documents: []string{asg("scaledownunneededtime=1m"), declared(`scaleDown: {utilizationThreshold: 0.2}`)}, want: both},
		"NodeGroup over another": {
			documents: []string{declared(`maxSize: 3, scaleDown: {unneededTime: 1m}`), declared(`scaleDown: {utilizationThreshold: 0.2}`)},
			want:      both,
		},
	} {
		t.Run(name, func(t *testing.T) {
			prepared := preparedFrom(t, c.documents...)
			assert.Equal(t, c.want, prepared.Found.Groups[0].Info.ScaleDown)
			assert.Equal(t, c.ignored, strings.Contains(strings.Join(prepared.Diagnostics.Warnings(), "\n"), "does not parse"))

			var captured strings.Builder
			require.NoError(t, capture.Write(t.Context(), &captured, capture.YAML, &prepared.Scenario))
			assert.NotContains(t, captured.String(), "PRIVATE")
			assert.Equal(t, c.want, preparedFrom(t, captured.String()).Found.Groups[0].Info.ScaleDown)
		})
	}
}

func TestAMinimumIsKnownFromAnySourceOfSizes(t *testing.T) {
	const node = `{apiVersion: v1, kind: Node, metadata: {name: a, labels: {eks.amazonaws.com/nodegroup: web}}, status: {capacity: {cpu: 4, memory: 16Gi}}}`
	for source, want := range map[string]bool{
		"":                           false,
		in.Args(`"--nodes=0:3:web"`): true,
		`{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: web}, spec: {maxSize: 3}}`:      true,
		`{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: web}, spec: {pricePerHour: 1}}`: false,
	} {
		assert.Equal(t, want, preparedFrom(t, node, source).Found.Groups[0].MinimumKnown(), source)
	}
}
