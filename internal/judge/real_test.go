//go:build live

package judge

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var recordTo = flag.String("record", "", "save the real side's records to this `folder`, for -replay, and judge nothing")

// casesAtOnce bounds the nodes that the scheduler tries for each pod. Fewer cases would spend more of the time waiting for rest.
const casesAtOnce = 100

func TestBesideARealControlPlane(t *testing.T) {
	if *replayFrom != "" {
		t.Skip("-replay needs no servers")
	}
	cluster := startRealCluster(t)
	var records []*Record
	for cases := range slices.Chunk(generated(*firstSeed, *changes), casesAtOnce) {
		began := time.Now()
		for _, record := range cluster.run(cases) {
			records = append(records, record)
			if *recordTo != "" {
				require.NoError(t, record.Save(*recordTo))
			}
		}
		t.Logf("%d changes ran, the last %d in %.0f s", len(records), len(cases), time.Since(began).Seconds())
	}

	if len(records) >= defaultChanges {
		assertEveryEnding(t, records)
	}
	if *recordTo == "" {
		judge(t, records)
	}
}

// assertEveryEnding fails if the changes have become so tame that the real cluster never ends in some way.
func assertEveryEnding(t *testing.T, records []*Record) {
	var endings strings.Builder
	for _, record := range records {
		endings.WriteString(record.End.facts(boundByWorkload, 0).String())
	}
	for _, ending := range []string{"refused", "pods started", "pods stuck", "pods not created", "rollout: Complete", "rollout: Stuck"} {
		assert.Contains(t, endings.String(), ending)
	}
}
