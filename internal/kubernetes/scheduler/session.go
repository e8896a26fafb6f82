package scheduler

import (
	"cmp"
	"context"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
)

// engine decides fits on a session's snapshot. Nodes are indexes into that snapshot.
type engine interface {
	// consider makes a pod the subject of the other methods.
	consider(class *class, pod *v1.Pod)
	fits(node int) bool
	// rejection is the first plugin's objection, or nil.
	rejection(node int) *Rejection
	// firstFit searches the uncordoned nodes of [from, to), and returns -1 if none fits.
	firstFit(from, to int) int
	// place puts the pod on the node that it was last found to fit.
	place(node int)
}

// session is one goroutine's work on one snapshot, with a borrowed framework.
type session struct {
	*Snapshot
	engine
	ctx    context.Context
	runner *runner
	// err is the first failure; the engines carry on, and the caller discards their answer.
	err error

	// alone hides all nodes from the plugins, so that PreFilter does not scan the cluster.
	alone bool
	// focus, unless it is wholeCluster, hides the devices of all other nodes.
	focus int
	// departures is nil unless a Mover has taken nodes out.
	departures *departures

	lastRejection *Rejection
	infos         []fwk.NodeInfo
	infosSeen     progress
	// remaining is infos without the nodes that have departed.
	remaining      []fwk.NodeInfo
	departuresSeen int
	specs          []byte
	lastSpecs      string
	indexes        map[string]int
	indexesSeen    int
	volumes        map[string]int
	volumesSeen    progress
}

const wholeCluster = -1

// progress is how many of a snapshot's nodes and placements a cache has seen.
type progress struct{ nodes, placements int }

func (s *Snapshot) progress() progress { return progress{len(s.nodes), len(s.placements)} }

// run does work on the snapshot itself, not on a copy.
func (s *Snapshot) run(ctx context.Context, work func(*session)) error {
	return s.newSession().withRunner(ctx, work)
}

func (s *Snapshot) newSession() *session {
	made := &session{Snapshot: s, focus: wholeCluster}
	if s.cache.fast {
		made.engine = newFastEngine(made)
	} else {
		made.engine = &referenceEngine{session: made}
	}
	return made
}

// withRunner lends the session a framework for the length of the work.
func (s *session) withRunner(ctx context.Context, work func(*session)) error {
	if s.isOutdated() {
		return errOutdated
	}
	r, err := s.cache.scheduler.borrow(s.cache.cluster)
	if err != nil {
		return err
	}
	defer s.cache.scheduler.giveBack(r)
	s.runner = r
	if err := s.loadObjects(); err != nil {
		return err
	}
	s.ctx = silenced(ctx)
	r.listers.session = s
	work(s)
	return cmp.Or(ctx.Err(), s.err)
}

// loadObjects leaves out the owners of pods where only scoring would read them, and nothing scores.
func (s *session) loadObjects() error {
	c := s.cache
	return s.runner.load(c.cluster, c.scored || !c.scheduler.standard)
}

func (s *session) stopped() bool { return s.err != nil || s.ctx.Err() != nil }

// placeRoundRobin puts the pod on the next node that fits among those from first on, and returns it, or -1.
func (s *session) placeRoundRobin(first int) int {
	start := max(first, s.cursor+1)
	found := s.firstFit(start, len(s.nodes))
	if found < 0 {
		found = s.firstFit(first, start)
	}
	if found >= 0 {
		s.place(found)
		s.cursor = found
	}
	return found
}
