package decision_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

func TestWhichPendingPodsAreIgnored(t *testing.T) {
	const delay = "cluster-autoscaler.kubernetes.io/pod-scale-up-delay"
	web := func() *podsBuilder { return pods("web", 1, "1") }
	gated := func(pod *v1.Pod) { pod.Spec.SchedulingGates = []v1.PodSchedulingGate{{Name: "wait"}} }
	deleted := func(pod *v1.Pod) { pod.DeletionTimestamp = new(ago(time.Second)) }
	forVolcano := func(pod *v1.Pod) { pod.Spec.SchedulerName = "volcano" }
	onlyDefault := decision.Options{AllowedSchedulerNames: []string{"default-scheduler"}}
	waitAMinute := decision.Options{NewPodScaleUpDelay: time.Minute}

	cases := map[string]struct {
		pod     *podsBuilder
		options decision.Options
		want    string
	}{
		"no Unschedulable condition is needed": {pod: web(), want: "triggers"},
		"a priority at the cutoff":             {pod: web().priority(-10), want: "triggers"},
		"a priority below the cutoff":          {pod: web().priority(-11), want: "ignored: Expendable"},
		"a priority below a raised cutoff":     {pod: web().priority(4), options: decision.Options{ExpendablePriorityCutoff: new(5)}, want: "ignored: Expendable"},
		"gated":                                {pod: web().with(gated), want: "ignored: SchedulingGated"},
		"being deleted":                        {pod: web().with(deleted), want: "ignored: BeingDeleted"},
		"owned by a DaemonSet":                 {pod: web().ofDaemonSet(), want: "ignored: DaemonSet"},
		"any scheduler, by default":            {pod: web().with(forVolcano), want: "triggers"},
		"a scheduler that is not allowed":      {pod: web().with(forVolcano), options: onlyDefault, want: "ignored: OtherScheduler"},
		"no scheduler is the default one":      {pod: web(), options: onlyDefault, want: "triggers"},
		"younger than the delay":               {pod: web().age(59 * time.Second), options: waitAMinute, want: "ignored: TooYoung"},
		"older than the delay":                 {pod: web().age(61 * time.Second), options: waitAMinute, want: "triggers"},
		"younger than its own delay":           {pod: web().annotation(delay, "2h"), want: "ignored: TooYoung"},
		"its own delay is shorter":             {pod: web().age(time.Second).annotation(delay, "0s"), options: waitAMinute, want: "ignored: TooYoung"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			record := given{group("g"), c.pod}.decide(t, c.options)
			assert.Equal(t, counts{"web " + c.want: 1}, podOutcomes(t, record))
			assert.Equal(t, c.want == "triggers", len(record.ScaleUps) > 0)
		})
	}
}

func TestWhichPodsTakeRoom(t *testing.T) {
	inPhase := func(phase v1.PodPhase) func(*v1.Pod) {
		return func(pod *v1.Pod) { pod.Status.Phase = phase }
	}
	nominated := func(pod *v1.Pod) { pod.Status.NominatedNodeName = "g-0" }
	// The node has room for only one of the two.
	beside := func(other *podsBuilder) given { return given{group("g").nodes(1), other, pods("web", 1, "3")} }

	checkLoops(t, map[string]loopCase{
		"a running pod does": {
			given:    beside(pods("old", 1, "3").on("g-0")),
			wantPods: counts{"web triggers": 1},
		},
		"a nominated pod does, and has no outcome": {
			given:    beside(pods("old", 1, "3").with(nominated)),
			wantPods: counts{"web triggers": 1},
		},
		"an expendable pod does not": {
			given:    beside(pods("old", 1, "3").on("g-0").priority(-11)),
			wantPods: counts{"web fits": 1},
		},
		"a pod that has succeeded does not": {
			given:    beside(pods("old", 1, "3").on("g-0").with(inPhase(v1.PodSucceeded))),
			wantPods: counts{"web fits": 1},
		},
		"a pod that has failed without a node is not pending": {
			given:    beside(pods("old", 1, "3").with(inPhase(v1.PodFailed))),
			wantPods: counts{"web fits": 1},
		},
	})
}

func TestPodsThatFitAlready(t *testing.T) {
	checkLoops(t, map[string]loopCase{
		"they need no scale-up": {
			given:      given{group("g").nodes(2), pods("web", 4, "2")},
			wantNodes:  counts{},
			wantResult: decision.ScaleUpNotNeeded,
		},
		"the higher priority goes first": {
			given:    given{group("g").nodes(1), pods("low", 1, "3"), pods("high", 1, "3").priority(1)},
			wantPods: counts{"high fits": 1, "low triggers": 1},
		},
		"nodes take turns, even if that leaves none with room for a large pod": {
			given:    given{group("g").nodes(2), pods("small", 2, "1"), pods("large", 1, "4")},
			wantPods: counts{"small fits": 2, "large triggers": 1},
		},
		"nothing is preempted": {
			given:    given{group("g").nodes(1), pods("low", 1, "3").on("g-0"), pods("high", 1, "3").priority(1000)},
			wantPods: counts{"high triggers": 1},
		},
	})
}
