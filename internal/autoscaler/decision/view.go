package decision

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// Moment is what the autoscaler is told beside the cluster. Most fields are as in Input.
// View does not read NodeGroups and NodeGroupInfos after it returns.
type Moment struct {
	NodeGroups     []NodeGroup
	NodeGroupInfos map[string]NodeGroupInfo
	Injected       []InjectedPods
	Now            time.Time
	// Stopped means that the autoscaler has no pod that runs.
	Stopped bool
	// LacksScheduler, unless nil, picks the pods that no scheduler looks at. The autoscaler never hears of them.
	LacksScheduler func(*v1.Pod) bool
}

// Moment is the one that the input describes.
func (in *Input) Moment() Moment {
	return Moment{NodeGroups: in.NodeGroups, NodeGroupInfos: in.NodeGroupInfos, Injected: in.Injected, Now: in.Now}
}

// View is the cluster as the autoscaler sees it at one moment. Loops over an unchanged cluster share it, one after another.
type View struct {
	*Autoscaler
	moment Moment
	// now may have to read every pod, so it waits until an age matters.
	now func() time.Time

	nodes   nodeStates
	groups  []*givenGroup
	pending *PendingPods
	// used is how much of each quota the nodes that are there take.
	used []QuotaUsage
	// snapshot is the cluster without upcoming nodes or pending pods, until the first loop has taken it.
	snapshot    *scheduler.Snapshot
	taken       bool
	diagnostics diag.List
}

// State is what changes from one loop to the next while the cluster stays as it is.
type State struct {
	// Added counts, by node group id, the nodes that earlier loops asked for on top of the Moment's target size.
	Added map[string]int
	// Random breaks the ties that the autoscaler breaks at random.
	Random rand.PCG
	// Shuffle tries pods of equal priority in a random order, as upstream does. The first loop keeps the input's.
	Shuffle bool
}

// FirstState is the state before any loop.
func FirstState(seed int64) State { return State{Random: *rand.NewPCG(uint64(seed), 0)} }

// manyPods is where reading them takes long enough to be worth a goroutine.
const manyPods = 500

// View looks at the cluster as it is now. The Snapshots of earlier views' records can then no longer be used. It fails on bad input only.
func (a *Autoscaler) View(moment Moment) (*View, error) {
	a.follow()
	v := &View{Autoscaler: a, moment: moment, diagnostics: slices.Clone(a.setupDiagnostics)}
	v.now = sync.OnceValue(v.findNow)

	v.judgeNodes()
	v.followSelectors()
	v.pending = a.waiting.lasting
	if v.pending == nil || len(moment.Injected) > 0 {
		queued := v.listPending()
		wait := parallel.Beside(len(queued) >= manyPods, func() { v.groupPending(queued) })
		defer wait()
	}

	if err := v.readNodeGroups(); err != nil {
		return nil, err
	}
	v.findReplacedNodes()
	v.used = v.chargeNodes()
	v.warnOfRelease()
	v.warnOfQuotas()
	v.snapshot = a.cache.Snapshot(v.nodes.replaced)
	return v, nil
}

func (v *View) freshSnapshot() *scheduler.Snapshot {
	if v.taken {
		return v.snapshot.Restart()
	}
	v.taken = true
	return v.snapshot
}

func (v *View) findNow() time.Time {
	if v.moment.Now.IsZero() {
		return kube.Newest(v.cluster.Nodes.All(), v.cluster.Pods.All())
	}
	return v.moment.Now
}

// warnOfRelease names what an older release does that its user may not expect.
func (v *View) warnOfRelease() {
	if v.release != releases.Unknown && v.release < releases.Oldest {
		v.diagnostics.AddNew(diag.AutoscalerDiffers.New(diag.Flag("autoscaler-version"),
			"release %s of the autoscaler is simulated as %s, the oldest that we know", v.release, releases.Oldest))
	}
	for _, group := range v.groups {
		if group.Info.State == StateBackoff && group.Upcoming(group.InputSize) > 0 {
			v.diagnostics.AddNew(diag.AutoscalerMisled.New(diag.NodeGroup(group.ID), "node group %s is in backoff, and release %s counts its missing nodes as upcoming, "+
				"so pods may wait for nodes that never come", group.ID, v.release))
		}
	}
}

// Read is New and View for a cluster that does not change.
func Read(ctx context.Context, input Input, options Options) (*View, error) {
	a, err := New(ctx, cluster.New(input.Cluster), &input, options)
	if err != nil {
		return nil, err
	}
	return a.View(input.Moment())
}

// Once is Read and the first Decide.
func Once(ctx context.Context, input Input, options Options) (*Record, error) {
	v, err := Read(ctx, input, options)
	if err != nil {
		return nil, err
	}
	return v.Decide(ctx, FirstState(options.Seed))
}
