package judge

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// threeOnTwoSlots adds three pods to a cluster with room for two. The real outcome is for the caller to give.
func threeOnTwoSlots(web Workload) *Record {
	d := &draft{Case: Case{Seed: 1, Kind: "new"}, nodes: 2, alone: true}
	d.deploy(2)
	d.deployment("web", 3)
	d.After = rendered(d.objects)
	d.Applied = d.After

	record := &Record{Case: &d.Case, Dump: joined(d.Infrastructure), End: Outcome{Workloads: map[string]*Workload{"web-s1": &web}}}
	record.Start.NotEvicted = 1 // There is no earlier version to diff against, and this leaves the diff out.
	return record
}

func TestTheSimulatorIsAsked(t *testing.T) {
	assert.Empty(t, Compare(t.Context(), threeOnTwoSlots(Workload{Bound: 2, Started: 2, Stuck: 1}), t.TempDir()))

	differences := Compare(t.Context(), threeOnTwoSlots(Workload{Bound: 1, Started: 2, Stuck: 2}), t.TempDir())
	require.Len(t, differences, 1)
	assert.Equal(t, "other: new, seed 1, simulate: web-s1 pods bound: real 1, ours 2; web-s1 pods stuck: real 2, ours 1", differences[0].String())
}

func TestWhatMakesAWrongPass(t *testing.T) {
	of := func(w Workload) Outcome { return Outcome{Workloads: map[string]*Workload{"web": &w}} }
	for name, test := range map[string]struct {
		real      Outcome
		ours      answer
		wrongPass bool
	}{
		"refused":         {Outcome{Refused: map[string]string{"web": "is invalid"}}, answer{state: "Pass"}, true},
		"not evicted":     {Outcome{NotEvicted: 1}, answer{state: "Pass"}, true},
		"stuck":           {of(Workload{Stuck: 1}), answer{state: "Pass"}, true},
		"not created":     {of(Workload{NotCreated: true}), answer{state: "Pass"}, true},
		"a failed Job":    {of(Workload{Failed: true}), answer{state: "Pass"}, true},
		"a stuck rollout": {of(Workload{Rollout: rolloutEnd(rolloutStuck, 1, 0)}), answer{state: "Pass"}, true},
		"an open gate":    {of(Workload{Failed: true}), answer{state: "Fail"}, true},
		"a doubt":         {of(Workload{Failed: true}), answer{state: "Unknown", exit: 2}, false},
		"a false alarm":   {Outcome{}, answer{state: "Fail", exit: 1}, false},
		"other counts":    {of(Workload{Bound: 1}), answer{state: "Pass"}, false},
		"another total":   {of(Workload{Bound: 2}), answer{Outcome: of(Workload{Bound: 2}), state: "Pass", detail: boundInAll, deleted: 1}, false},
	} {
		d := compare(&Record{End: test.real}, &test.ours, laidOver)
		require.NotNil(t, d, name)
		assert.Equal(t, test.wrongPass, d.WrongPass, name)
	}
}

func TestARecordSurvivesSaving(t *testing.T) {
	folder := t.TempDir()
	record := threeOnTwoSlots(Workload{Stuck: 1})
	require.NoError(t, record.Save(folder))
	loaded, err := Load(folder, record.Seed)
	require.NoError(t, err)
	assert.Equal(t, record, loaded)
}

func TestADifferencePrintsAsACase(t *testing.T) {
	files := txtar.Parse([]byte(threeOnTwoSlots(Workload{Stuck: 3}).asCase(laidOver))).Files
	require.Len(t, files, 3)
	assert.Equal(t, "judge-new-1.cases.json", files[0].Name)
	assert.JSONEq(t, `{"judge-new-1": {
		"about": "On a real control plane: web-s1 pods stuck: 3.", "exit": 1, "stuckPods": 3,
		"args": ["-f", "`+files[1].Name+`", "-f", "`+files[2].Name+`", "--until-stable", "--fail-on", "pending"]}}`, string(files[0].Data))
}
