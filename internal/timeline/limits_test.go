package timeline_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const (
	noQuotas = "--max-nodes-per-scaleup=0, '--cores-total=0:100000000', '--memory-total=0:1000000000'"
	longBoot = "--until-stable, --node-boot-time=1752000h, --max-simulated-time=2500000h"
)

func withAgents(count int, documents ...string) []string {
	for i := range count {
		documents = append(documents, fmt.Sprintf(`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent-%d}, spec: {template: {spec: %s}}}`, i, in.PodSpec("10m", "")))
	}
	return documents
}

func TestRunsThatAreTooLargeAreRefused(t *testing.T) {
	pod := in.Pod("p", "1", "", "")
	for want, documents := range map[string][]string{
		`node group "g": 50001 more nodes take the run past the limit of 50000 nodes that arrive`: {
			in.Args("--until-stable, " + noQuotas), in.Group("g", "4", "maxSize: 50001, zeroOrMax: true"), pod,
		},
		`node group "g": 220000 more DaemonSet and static pods take the run past the limit of 200000`: withAgents(20,
			in.Args("--until-stable, --enforce-node-group-min-size, "+noQuotas), in.Group("g", "4", "minSize: 11000, maxSize: 11000"),
		),
		`node group "g": 15000 nodes with 20 DaemonSet and static pods each pass the limit of 300000`: withAgents(20,
			in.Group("g", "4", "maxSize: 15000, targetSize: 15000"),
		),
		"--runs 10000: a run passes its share of the limit of work, 16000 steps": {
			in.Args(longBoot + ", --runs=10000"), in.Group("g", "4", "maxSize: 9"), pod, in.Pod("q", "2", "", ""),
		},
		"--max-simulated-time 2500000h0m0s: the run passes the limit of 40000000 steps of work": {
			in.Args(longBoot), in.Group("g", "4", "maxSize: 9"), pod, in.Pod("q", "2", "", ""), in.Deployment("ignored", "10000", "1", "schedulingGates: [{name: wait}]"),
		},
	} {
		prepared, err := run.Prepare(t.Context(), in.Store(t, documents...), nil)
		require.NoError(t, err)
		_, err = prepared.Simulate(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestNoLoopRunsDuringABootIfNoGroupCanGrow(t *testing.T) {
	outcome := in.Run(t, in.Args(longBoot), in.Group("g", "4", "maxSize: 1"), in.Pod("p", "1", "", ""), in.Pod("q", "2", "", ""))
	assert.InDelta(t, 1752000*3600, outcome.Timeline[1].Seconds, 0)
	assert.Equal(t, 2, outcome.Timeline[1].PodsBound)
}

func TestAFixThatPassesALimitIsNotOffered(t *testing.T) {
	for size, offered := range map[string]bool{"2": true, "50001": false} {
		outcome := in.Run(t, in.Args("--until-stable, "+noQuotas), in.Group("g", "4", "zeroOrMax: true, maxSize: "+size), in.Pod("p", "6", "", ""))
		require.Len(t, outcome.PodsRemainUnschedulable, 1)
		assert.Equal(t, offered, len(outcome.PodsRemainUnschedulable[0].Fixes) > 0, size)
	}
}
