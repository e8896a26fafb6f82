package nodegroups_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
)

// withFargate has a group of up to 5 nodes with 4 cores, and a profile for the namespace shop.
var withFargate = eksctl(`managedNodeGroups: [{name: a, instanceType: m6i.xlarge, minSize: 0, maxSize: 5, labels: {tier: a}}],
  fargateProfiles: [{selectors: [{namespace: shop}]}]`)

func unselected(replicas int, cpu string) string {
	return strings.Replace(workload(replicas, cpu, ""), "namespace: shop", "namespace: work", 1)
}

func TestPodsThatFargateTakes(t *testing.T) {
	const (
		affinity = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
		  {matchExpressions: [{key: tier, operator: Exists}]}]}}}`
		cronJob = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly, namespace: shop}, spec: {schedule: "0 0 * * *",
		  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}], %s}}}}}}`
	)
	checkVerdicts(t, map[string]verdictCase{
		"a plain pod":             {[]string{withFargate, workload(1, "1", "nodeSelector: {kubernetes.io/os: linux}")}, "Pass with 1", ""},
		"a group's label":         {[]string{withFargate, workload(1, "1", "nodeSelector: {tier: a}")}, "Unknown with 1", "Fargate"},
		"an affinity to it":       {[]string{withFargate, workload(1, "1", affinity)}, "Unknown with 1", "Fargate"},
		"a host's path":           {[]string{withFargate, workload(1, "1", "volumes: [{name: v, hostPath: {path: /v}}]")}, "Unknown with 1", "Fargate"},
		"a later pod":             {[]string{withFargate, fmt.Sprintf(cronJob, "")}, "Pass with 0", ""},
		"one that it may refuse":  {[]string{withFargate, fmt.Sprintf(cronJob, "hostNetwork: true")}, "Unknown with 0", "Fargate"},
		"they take others' room":  {[]string{withFargate, workload(5, "3", ""), unselected(5, "2")}, "Unknown with 5", "Fargate"},
		"which no node would fit": {[]string{withFargate, workload(1, "3", ""), unselected(1, "30")}, "Fail with 1", ""},
		"they have no pod":        {[]string{withFargate, workload(0, "3", ""), unselected(6, "3")}, "Fail with 5", ""},
	})
}

func TestFargatesNodesTellWhatItsProfilesMaySelect(t *testing.T) {
	group := nodeGroup("a", "maxSize: 3, instanceType: m6i.xlarge")
	fargate := node("f1", "eks.amazonaws.com/compute-type: fargate")
	onHost := workload(1, "3", "hostNetwork: true")
	elsewhere := strings.Replace(onHost, "namespace: shop", "namespace: work", 1)
	checkVerdicts(t, map[string]verdictCase{
		"a pod of their pods' namespace": {[]string{group, fargate, running("", "f1"), onHost}, "Unknown with 1", "Fargate"},
		"one that Fargate would run":     {[]string{group, fargate, running("", "f1"), workload(1, "3", "")}, "Pass with 1", ""},
		"one of another namespace":       {[]string{group, fargate, running("", "f1"), elsewhere}, "Pass with 1", ""},
	})
}

func TestLimitsBesideFargate(t *testing.T) {
	noScaleUp := verdict.Gates{FailOn: []string{verdict.FailOnScaleUp}}
	twoNodes := verdict.Gates{MaxNewNodes: new(2)}
	for name, c := range map[string]struct {
		selected, others int
		gates            verdict.Gates
		want             verdict.State
	}{
		"only its pods get nodes":     {2, 0, noScaleUp, verdict.Unknown},
		"its pods pass the limit":     {2, 1, twoNodes, verdict.Unknown},
		"the others pass it alone":    {1, 3, twoNodes, verdict.Fail},
		"all stay within it":          {1, 1, twoNodes, verdict.Pass},
		"its pods pass one on cost":   {2, 0, verdict.Gates{MaxHourlyCost: new(0.2)}, verdict.Unknown},
		"its own price is not known":  {1, 0, verdict.Gates{MaxHourlyCost: new(0.2)}, verdict.Unknown},
		"the others cost too much":    {1, 3, verdict.Gates{MaxHourlyCost: new(0.2)}, verdict.Fail},
		"it gets no pod to be priced": {0, 1, verdict.Gates{MaxHourlyCost: new(0.2)}, verdict.Pass},
	} {
		built, err := build(t, withFargate, workload(c.selected, "3", ""), unselected(c.others, "3"), "--until-stable")
		require.NoError(t, err)
		outcome, err := built.GatedOutcome(t.Context(), c.gates, result.Extras{}, func() {})
		require.NoError(t, err)
		assert.Equal(t, c.want, outcome.Status.State, name)
	}
}

func TestANodeForFargatesPodsHidesNoGrowth(t *testing.T) {
	gates := verdict.Gates{FailOn: []string{verdict.FailOnScaleUp}}
	side := func(others int) []string { return []string{withFargate, workload(1, "1", ""), unselected(others, "1")} }
	assert.Equal(t, verdict.Unknown, statusOfChange(t, side(0), side(1), gates).State)
	assert.Equal(t, verdict.Pass, statusOfChange(t, side(0), side(0), gates).State)
}
