package kube_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func TestWhetherANodeIsReady(t *testing.T) {
	for node, want := range map[string]bool{
		"{}": true,
		"status: {conditions: [{type: Ready, status: 'True'}]}":                                       true,
		"status: {conditions: [{type: Ready, status: 'False'}]}":                                      false,
		"status: {conditions: [{type: Ready, status: Unknown}]}":                                      false,
		"status: {conditions: [{type: DiskPressure, status: 'True'}, {type: Ready, status: 'True'}]}": false,
		"status: {conditions: [{type: NetworkUnavailable, status: 'True'}]}":                          false,
		"status: {conditions: [{type: MemoryPressure, status: 'True'}]}":                              true,
		"spec: {taints: [{key: node.kubernetes.io/not-ready}]}":                                       false,
		"spec: {taints: [{key: dedicated}], unschedulable: true}":                                     true,
	} {
		ready, _ := kube.Ready(parse[v1.Node](t, node))
		assert.Equal(t, want, ready, node)
	}
}

func day(number int) time.Time { return time.Date(2026, time.January, number, 0, 0, 0, 0, time.UTC) }

func TestTheTimesOfADump(t *testing.T) {
	node := parse[v1.Node](t, `status: {conditions: [
	  {type: Ready, status: 'True', lastTransitionTime: '2026-01-02T00:00:00Z', lastHeartbeatTime: '2026-01-04T00:00:00Z'},
	  {type: MemoryPressure, status: 'False', lastTransitionTime: '2026-01-03T00:00:00Z'}]}`)
	pod := parse[v1.Pod](t, "metadata: {creationTimestamp: '2026-01-05T00:00:00Z'}")

	_, since := kube.Ready(node)
	assert.Equal(t, day(2), since.UTC(), "only the conditions that bear on readiness count")
	assert.Equal(t, day(4), kube.Newest([]*v1.Node{node}, nil).UTC())
	assert.Equal(t, day(5), kube.Newest([]*v1.Node{node}, []*v1.Pod{pod}).UTC())
	assert.Zero(t, kube.Newest(nil, nil))
}

func TestANodesInstanceType(t *testing.T) {
	for labels, want := range map[string]string{
		"":                                      "",
		"beta.kubernetes.io/instance-type: old": "old",
		"beta.kubernetes.io/instance-type: old, node.kubernetes.io/instance-type: new": "new",
	} {
		assert.Equal(t, want, kube.InstanceType(parse[v1.Node](t, "metadata: {labels: {"+labels+"}}")), labels)
	}
}

func TestSettingAnAttachLimit(t *testing.T) {
	original := parse[storagev1.CSINode](t, "spec: {drivers: [{name: ebs, allocatable: {count: 25}}]}")
	cases := map[string]struct {
		csiNode     *storagev1.CSINode
		driver      string
		wantLimit   int
		wantLimited bool
	}{
		"no CSINode":                    {csiNode: nil, driver: "ebs"},
		"no such driver":                {csiNode: original, driver: "efs"},
		"the original is never written": {original, "ebs", 25, true},
		"a new CSINode":                 {kube.WithCSIDriver(nil, "ebs", 8), "ebs", 8, true},
		"a changed limit":               {kube.WithCSIDriver(original, "ebs", 8), "ebs", 8, true},
		"other drivers stay":            {kube.WithCSIDriver(original, "efs", 8), "ebs", 25, true},
		"zero is no limit":              {csiNode: kube.WithCSIDriver(original, "ebs", 0), driver: "ebs"},
	}
	for name, c := range cases {
		limit, limited := kube.AttachLimit(c.csiNode, c.driver)
		assert.Equal(t, c.wantLimit, limit, name)
		assert.Equal(t, c.wantLimited, limited, name)
	}
}
