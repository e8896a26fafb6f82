package controllers

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Manager runs the controllers over one cluster. It follows what others do to that, and is for one goroutine.
type Manager struct {
	*maker
	workloads *Workloads
	cluster   *cluster.State
	// seen is the cluster's version that has been followed.
	seen int
	// controllers has those of the workloads, in their order, and then those that are not in the input.
	controllers []*controller
	// daemons are those of them that keep a pod on each node.
	daemons []*controller
	// withDeadline are the Jobs that are held to one.
	withDeadline []*controller
	byKey        map[objectKey]*controller
	// queue holds the controllers that may have something to do.
	queue []*controller

	pods map[types.NamespacedName]*podState
	// idle pods join pods only when find is first called, which most runs never do.
	idle []*v1.Pod
	// removed keeps the UID of each pod that is gone.
	removed map[types.NamespacedName]types.UID
	// revision grows when a pod comes, goes or becomes ready.
	revision int
	// starting pods have a node, and may yet become ready. Terminating ones go at the next MarkReady.
	starting, terminating []*podState
	// lastReady is when a pod last became ready.
	lastReady time.Duration
	// completed has the pods of hooks and Jobs that have run.
	completed map[types.UID]bool
	batch     batch
	// startTime is nil for each workload's own.
	startTime   *time.Duration
	keepsOrder  bool
	aheadOfTurn []*v1.Pod
	// behindHooks are the controllers that wait for one.
	behindHooks []*controller
	// kubelets is by node name. It has those that a template names, and lasts for one Step.
	kubelets kubelets
	// finished is by namespace, and nil until a budget needs it.
	finished map[string][]*v1.Pod
	// unreachable has those nodes, by name.
	unreachable map[string]*v1.Node
	// namespaces has only those with a quota or a budget.
	namespaces map[string]*namespace

	// With the maker's objects, these are the next Changes.
	deleted    []*v1.Pod
	terminated []*v1.Pod
	positions  []int
	err        error
}

// controller is the state of one workload.
type controller struct {
	*workload
	order  int
	queued bool
	// pods are in no particular order.
	pods                 []*podState
	old, ready, oldReady int
	// oldWanted is the size of a Deployment's old ReplicaSets.
	oldWanted int
	// lost are removed pods that are yet to be copied, for a controller that is not in the input or for their claims.
	lost []*v1.Pod
	// leftBehind counts its old pods that stay Terminating, and are not among pods.
	leftBehind int
	// replacing is set once one of its pods has been removed.
	replacing  bool
	admitted   *model
	nextSuffix int
	notCreated NotCreated
	withheld   Withheld
	progress
	job          jobRun
	availability availability
	// onNode is nil unless it keeps a pod on each node. It has a key for each node that has or should have one.
	onNode       map[string][]*podState
	nodesToCheck []string
}

// Start reads the cluster, which may be the one that Load returned or one that steps have changed.
// Withheld pods are not in it yet, and their controllers do not make them again.
func (ws *Workloads) Start(state *cluster.State, withheld ...*v1.Pod) *Manager {
	given := state.Objects()
	m := &Manager{
		// Load has given the warnings.
		maker: newMaker(ws.store, ws.admitter.WithDiagnostics(&diag.List{}), &given), workloads: ws, cluster: state, seen: state.Version(),
		byKey: map[objectKey]*controller{}, removed: map[types.NamespacedName]types.UID{}, namespaces: ws.newNamespaces(),
	}
	noteClaims(m.namespaces, given.PersistentVolumeClaims)
	for _, w := range ws.list {
		m.enqueue(m.addController(w, w.kind == "DaemonSet" && !w.isPodSet))
	}
	var tracked []*v1.Pod
	m.idle = make([]*v1.Pod, 0, len(given.Pods))
	for _, pod := range append(given.Pods, withheld...) {
		switch {
		case kube.Finished(pod):
		case m.isIdle(pod):
			m.idle = append(m.idle, pod)
		default:
			tracked = append(tracked, pod)
		}
	}
	states := make([]podState, len(tracked))
	m.pods = make(map[types.NamespacedName]*podState, len(tracked))
	for i, pod := range tracked {
		p := &states[i]
		p.pod = pod
		p.deletedBefore = pod.DeletionTimestamp != nil
		p.ready = pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil && !slices.ContainsFunc(pod.Status.Conditions, objects.SaysUnready)
		m.track(p, m.controllerOf(pod))
		switch {
		case pod.DeletionTimestamp != nil:
			m.terminating = append(m.terminating, p)
		case pod.Spec.NodeName != "" && !p.ready:
			m.resumeStart(p)
		case p.ready:
			m.startWork(p, 0)
		}
	}
	m.readUnreachableNodes(given.Nodes)
	for _, c := range m.controllers {
		c.oldWanted = c.oldReplicas()
		if c.everyNode {
			for _, node := range given.Nodes {
				c.nodesToCheck = append(c.nodesToCheck, node.Name)
			}
		}
	}
	return m
}

func (m *Manager) addController(w *workload, daemon bool) *controller {
	c := &controller{workload: w, order: len(m.controllers), admitted: w.model}
	m.controllers = append(m.controllers, c)
	m.byKey[w.objectKey] = c
	if m.hasDeadline(w) {
		m.withDeadline = append(m.withDeadline, c)
	}
	if daemon {
		m.daemons = append(m.daemons, c)
		c.onNode = map[string][]*podState{}
	}
	return c
}

// controllerOf is nil for a pod that nothing would replace.
func (m *Manager) controllerOf(pod *v1.Pod) *controller {
	if !isReplica(pod) && !m.workloads.isAwaited(pod) {
		return nil
	}
	if w := m.workloads.byPod[kube.NameOf(pod)]; w != nil {
		return m.byKey[w.objectKey]
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	key := objectKey{owner.Kind, pod.Namespace, owner.Name}
	if m.byKey[key] != nil {
		return m.byKey[key]
	}
	if w := m.workloads.workloadOf(pod.Namespace, owner); w != nil {
		m.byKey[key] = m.byKey[w.objectKey]
	} else {
		_, name, _ := strings.Cut(kube.Workload(pod), "/")
		c := m.addController(&workload{objectKey: key, position: math.MaxInt}, kube.IsDaemon(pod))
		c.name = name
	}
	return m.byKey[key]
}

func (m *Manager) enqueue(c *controller) {
	if !c.queued {
		m.queue = append(m.queue, c)
		c.queued = true
	}
}

// Step lets each controller go as far as it can with no pod being bound or becoming ready. Empty Changes mean that all are at rest.
// The caller makes the Changes to the cluster.
func (m *Manager) Step(ctx context.Context) (Changes, error) {
	m.follow()
	m.finishBareHooks()
	for len(m.queue) > 0 {
		queue := m.queue
		m.queue = nil
		slices.SortFunc(queue, func(a, b *controller) int { return a.order - b.order })
		for _, c := range queue {
			if err := ctx.Err(); err != nil {
				return Changes{}, err
			}
			c.queued = false
			c.notCreated = NotCreated{}
			m.sync(c)
			c.noteProgress()
			c.noteAvailability()
		}
	}
	changes := Changes{Created: m.made, Deleted: m.deleted, Terminating: m.terminated, positions: m.positions}
	m.made = kube.Cluster{}
	m.deleted = nil
	m.terminated = nil
	m.positions = nil
	m.kubelets = nil
	return changes, cmp.Or(m.err, ctx.Err())
}

func (m *Manager) sync(c *controller) {
	if c.entry != nil && c.object().GetDeletionTimestamp() != nil || m.waitsForHook(c) {
		return
	}
	switch object := c.object().(type) {
	case *appsv1.Deployment:
		m.replaceLost(c)
		m.syncDeployment(c, object)
	case *appsv1.ReplicaSet:
		m.resize(c, currentPods, c.replicas)
	case *batchv1.Job:
		m.syncJob(c, object)
	case *appsv1.StatefulSet:
		m.syncStatefulSet(c, object)
	case *appsv1.DaemonSet:
		m.checkNodes(c)
		m.rollDaemonSet(c, object)
	default:
		m.checkNodes(c)
		m.replaceLost(c)
	}
}
