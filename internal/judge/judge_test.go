package judge

import (
	"flag"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/workqueue"
)

const defaultChanges = 40

var (
	changes    = flag.Int("changes", defaultChanges, "how many changes to run or replay")
	firstSeed  = flag.Int("first-seed", 0, "the seed of the first change")
	replayFrom = flag.String("replay", "", "judge the records in this `folder`")
)

func generated(first, count int) []*Case {
	var cases []*Case
	for i := range count {
		cases = append(cases, Generate(first+i))
	}
	return cases
}

func TestReplay(t *testing.T) {
	if *replayFrom == "" {
		t.Skip("needs -replay")
	}
	var records []*Record
	for i := range *changes {
		record, err := Load(*replayFrom, *firstSeed+i)
		require.NoError(t, err)
		records = append(records, record)
	}
	judge(t, records)
}

// judge prints every difference, and one of them as a case, since that is long.
func judge(t *testing.T, records []*Record) {
	require.NotEmpty(t, records)
	folder := t.TempDir()
	found := make([][]*Difference, len(records))
	workqueue.ParallelizeUntil(t.Context(), runtime.GOMAXPROCS(0), len(records), func(i int) {
		found[i] = Compare(t.Context(), records[i], folder)
	})

	wrongPasses := 0
	others := 0
	for _, differences := range found {
		if slices.ContainsFunc(differences, func(d *Difference) bool { return d.WrongPass }) {
			wrongPasses++
		} else if len(differences) > 0 {
			others++
		}
	}
	all := slices.Concat(found...)
	if len(all) > 0 {
		t.Logf("The first difference, as files for internal/cli/testdata/cases. For another, give -first-seed SEED -changes 1.\n%s", all[0].record.asCase(all[0].form))
	}
	for _, d := range all {
		t.Log(d)
	}
	t.Logf("%d changes: %d wrong passes, %d with other differences", len(records), wrongPasses, others)
	assert.Zero(t, wrongPasses, "wrong passes")
	assert.Zero(t, others, "other differences")
}
