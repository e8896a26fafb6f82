package benchmarks_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/cli"
)

var productionScale = flag.Float64("scale", 1, "size of the clusters of BenchmarkProduction and BenchmarkReadDump, in units of about 500 nodes")

// productionRun is a command on a running cluster, with the lines that it must print.
type productionRun struct {
	name    string
	cluster production
	// change is nil for a run of the cluster alone.
	change func(production) string
	args   string
	prints func(production) []string
}

const inZone = " topology.kubernetes.io/zone=z0"

func productionRuns(s scale) []productionRun {
	lean := production{scale: s}
	zonal := production{scale: s, apart: true}
	stateful := production{scale: s, stateful: true}

	atRest := func(production) []string { return []string{"Pass: no pod is pending"} }
	places := func(pods func(production) int) func(production) []string {
		return func(p production) []string {
			return []string{"Pass: all pods run", fmt.Sprintf("At the end: none. Placed in the whole run: %d (", pods(p))}
		}
	}
	aThird := func(p production) int { return p.pods(everyApp) / 3 }
	all := func(p production) int { return p.pods(everyApp) }
	return []productionRun{
		{"lean/read", lean, nil, "", atRest},
		{"lean/image", lean, production.newImages, "--until-stable", places(all)},
		{"lean/agent", lean, production.newAgent, "--until-stable", places(production.nodes)},
		{"zonal/read", zonal, nil, "", atRest},
		{"zonal/image", zonal, production.newImages, "--until-stable", places(all)},
		{"zonal/drain", zonal, nil, "--until-stable --drain pool=p0", drainsAFifth},
		{"zonal/drain-20-runs", zonal, nil, "--until-stable --drain pool=p0 --runs 20", drainsAFifth},
		{"zonal/lose", zonal, nil, "--until-stable --lose-nodes" + inZone, places(aThird)},
		{"zonal/outage", zonal, nil, "--until-stable --outage" + inZone, func(p production) []string {
			// A zone that is out still counts for a spread, so none of its spread pods is replaced.
			return []string{"Fail: ", fmt.Sprintf("At the end: %d unschedulable", p.pods(app.keepsApart)/3)}
		}},
		{"zonal/hpa", zonal, nil, "--until-stable --hpa max", places(func(p production) int { return p.pods(app.hasHPA) })},
		{"zonal/diff", zonal, production.oneNewImage, "diff --fail-on pending", func(production) []string {
			return []string{"Pass: the change leaves nothing worse off", "1 rollout"}
		}},
		{"stateful/read", stateful, nil, "", atRest},
		{"stateful/image", stateful, production.newImages, "--until-stable", places(all)},
		{"stateful/lose", stateful, nil, "--until-stable --lose-nodes" + inZone, func(p production) []string {
			// Each StatefulSet waits for its first pod whose volume is in that zone.
			return []string{"Fail: ", fmt.Sprintf("At the end: %d unschedulable", (len(p.apps())+2)/3)}
		}},
	}
}

func drainsAFifth(p production) []string {
	return []string{"Pass: all pods run", fmt.Sprintf("drains %d nodes", p.nodes()/productionPools)}
}

// prepare writes the files, and returns a function that runs the command and checks its answer.
func (r productionRun) prepare(tb testing.TB) func() {
	write := func(text string) string {
		path := filepath.Join(tb.TempDir(), "input.json")
		require.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	args := append(strings.Fields(r.args), "-f", write(r.cluster.dump()))
	if r.change != nil {
		overlay := "-f"
		if args[0] == "diff" {
			overlay = "--with"
		}
		args = append(args, overlay, write(r.change(r.cluster)))
	}

	return func() {
		var out strings.Builder
		require.Zero(tb, cli.Run(tb.Context(), cli.Streams{In: strings.NewReader(""), Out: &out, Err: &out}, args), &out)
		for _, line := range r.prints(r.cluster) {
			require.Contains(tb, out.String(), line)
		}
	}
}

// BenchmarkProduction is the whole command. With -cpu 1 its time is CPU time, and each run can be set against its cluster's read.
func BenchmarkProduction(b *testing.B) {
	for _, r := range productionRuns(scale(*productionScale)) {
		b.Run(r.name, func(b *testing.B) {
			run := r.prepare(b)
			b.ReportAllocs()
			defer reportPeakMemory(b)()
			for b.Loop() {
				run()
			}
		})
	}
}

func TestTheProductionRunsAnswer(t *testing.T) {
	for _, r := range productionRuns(0.1) {
		t.Run(r.name, func(t *testing.T) { r.prepare(t)() })
	}
}
