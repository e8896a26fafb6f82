// Package controllers makes and deletes pods as Kubernetes' controllers do, in steps that can be repeated.
//
// [Load] reads what the workloads ask for. A [Manager] holds the state of one run. Neither writes to an object that it is given.
package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// Workloads is what the input's workloads ask for. It is read-only except for lateModels, so concurrent runs can share it.
type Workloads struct {
	store    *objects.Store
	admitter *apiserver.Admitter
	// now is the input's time.
	now time.Time
	// list is in the input's order.
	list []*workload
	// byOwner finds a workload by its own key, or by that of one of its ReplicaSets.
	byOwner map[objectKey]*workload
	// byPod finds the pod set of a pod in the input, which its owner's name does not tell.
	byPod map[types.NamespacedName]*workload
	// lateModels has, by *workload, the *model that some run has made. Other runs take it from there.
	lateModels *sync.Map
	// dormant has the CronJobs, and those of the list whose template makes no pod today.
	dormant     []*workload
	newBarePods []*v1.Pod
	// bareHooks are the Pods that a deployment tool runs once.
	bareHooks []types.NamespacedName
	// refusedPods are the Pods of the input that admission refuses.
	refusedPods []NotCreated
	// finishedPods are by namespace. A quota's count/pods still counts them.
	finishedPods map[string][]runtime.Object
	// earlyHooks are the Jobs and Pods that a deployment tool runs before it applies the rest.
	earlyHooks []*objects.Entry
	// described are the kinds of which the input has all that the cluster has.
	described sets.Set[string]
	quotas    []*v1.ResourceQuota
	budgets   []*policyv1.PodDisruptionBudget
	// oneUnavailable names the Deployments whose maxUnavailable is taken as 1.
	oneUnavailable []string
	targets        map[objectKey]*Target
	missingTargets []string
	// jobTime is zero if only the pods of hooks finish.
	jobTime time.Duration
	// selectByIndex means that the completion index of a Job's pod can decide where some pod fits.
	selectByIndex bool

	buffers       []*buffer
	bufferOptions BufferOptions
}

type objectKey struct{ kind, namespace, name string }

// loader is one call of Load.
type loader struct {
	*Workloads
	diagnostics *diag.List
	cluster     kube.Cluster
	// state finds objects of the cluster by name, once that has been read.
	state    func() *cluster.State
	problems manifest.Problems
	// running is filled in once the cluster's pods are admitted.
	running map[*workload]*runningPods
	customs []*custom
	// given has the quotas for the Pods and claims that manifests add. It is nil until one needs them.
	given  map[string]*namespace
	isDump bool
	// autoscaled are the targets of HPAs and ScaledObjects.
	autoscaled sets.Set[objectKey]
	// activeJobs is by CronJob, once one has asked. replacedJobs are those of them that it deletes for its next.
	activeJobs   map[objectKey][]objectKey
	replacedJobs sets.Set[objectKey]
}

// Load returns the store's workloads, and its admitted cluster before any controller has acted.
func Load(ctx context.Context, store *objects.Store, whatIf WhatIf, diagnostics *diag.List) (*Workloads, kube.Cluster, error) {
	l := &loader{Workloads: newWorkloads(store, diagnostics), diagnostics: diagnostics, autoscaled: sets.New[objectKey]()}
	l.state = sync.OnceValue(func() *cluster.State { return cluster.New(l.cluster) })
	l.now = whatIf.Now
	l.described = store.DescribedKinds()
	l.isDump = store.IsDump()
	l.readCluster(whatIf.CronJobs)
	l.selectByIndex = slices.ContainsFunc(l.list, (*workload).namesIndex)
	l.findMembers()
	l.countPods()
	for _, w := range l.list {
		if w.isPodSet {
			continue
		}
		if job, is := w.object().(*batchv1.Job); is {
			l.sizeJob(w, job)
		} else {
			w.replicas = l.replicasOf(w)
		}
		l.findRevisions(w)
	}
	for _, c := range l.customs {
		c.findScale()
	}
	whatIfErr := l.applyWhatIf(whatIf)
	l.sizeCustoms()
	if err := cmp.Or(ctx.Err(), whatIfErr, l.checkPodLimit()); err != nil {
		return nil, l.cluster, errors.Join(l.problems.Err(), err)
	}
	for _, w := range l.list {
		w.oldShare = l.oldShareOf(w)
		if l.missingPods(w) > 0 || w.oldPod != nil {
			l.admitTemplate(w)
		}
	}
	l.findDormant()
	l.warnOfUnsimulated()
	l.doubtAdmissions()
	l.dropRefused(l.admitter.CheckObjectCounts(l.newChildren()))
	l.admitter.CheckEarlyHooks()
	l.checkNewBarePods()
	l.bufferOptions = whatIf.Buffers
	if l.bufferOptions.Inject {
		l.readBuffers()
	}
	return l.Workloads, l.cluster, l.problems.Err()
}

// dropRefused keeps the workloads that never come to exist from making pods.
func (l *loader) dropRefused(refused []*objects.Entry) {
	l.list = slices.DeleteFunc(l.list, func(w *workload) bool { return slices.Contains(refused, w.origin) && l.running[w].active == 0 })
}

// ForDaemonSets is for a caller that has no store. The sets are taken to run on the existing nodes already.
func ForDaemonSets(daemonSets []*appsv1.DaemonSet) *Workloads {
	ws := newWorkloads(&objects.Store{}, &diag.List{})
	for _, set := range daemonSets {
		ws.add(newWorkload("DaemonSet", &objects.Entry{Object: set, Group: appsv1.GroupName, Kind: "DaemonSet"}, 0))
	}
	return ws
}

func newWorkloads(store *objects.Store, diagnostics *diag.List) *Workloads {
	return &Workloads{
		store: store, admitter: apiserver.NewAdmitter(store, diagnostics), byOwner: map[objectKey]*workload{}, byPod: map[types.NamespacedName]*workload{},
		quotas: objects.All[*v1.ResourceQuota](store), budgets: objects.All[*policyv1.PodDisruptionBudget](store),
		finishedPods: map[string][]runtime.Object{}, lateModels: &sync.Map{},
	}
}

// WithOneUnavailable returns a copy in which a Deployment, named namespace/name, has a maxUnavailable of 1.
func (ws *Workloads) WithOneUnavailable(deployment string) *Workloads {
	changed := *ws
	changed.oneUnavailable = append(slices.Clip(ws.oneUnavailable), deployment)
	return &changed
}

// Budgets lists the input's PodDisruptionBudgets.
func (ws *Workloads) Budgets() []*policyv1.PodDisruptionBudget { return ws.budgets }

// WithBudgets returns a copy that has these instead.
func (ws *Workloads) WithBudgets(budgets []*policyv1.PodDisruptionBudget) *Workloads {
	changed := *ws
	changed.budgets = budgets
	return &changed
}

func (ws *Workloads) add(w *workload) {
	ws.list = append(ws.list, w)
	ws.byOwner[w.objectKey] = w
}

// Store is the input as the queues left it.
func (ws *Workloads) Store() *objects.Store { return ws.store }

// Describes reports whether the input stands for the cluster in a kind, so that an object which it lacks does not exist.
func (ws *Workloads) Describes(kind string) bool { return ws.described.Has(kind) }

// workloadOf goes by names, since a manifest laid over a dump has no UID. It is nil if the controller is not in the input.
func (ws *Workloads) workloadOf(namespace string, owner *metav1.OwnerReference) *workload {
	if w := ws.byOwner[objectKey{owner.Kind, namespace, owner.Name}]; w != nil || owner.Kind != "ReplicaSet" {
		return w
	}
	// Without the ReplicaSet, its name still tells: it is the Deployment's, a dash and a hash.
	name := owner.Name
	if dash := strings.LastIndexByte(name, '-'); dash > 0 {
		name = name[:dash]
	}
	return ws.byOwner[objectKey{"Deployment", namespace, name}]
}

// checkPodLimit refuses an input that implies too many pods, before any is made.
func (l *loader) checkPodLimit() error {
	total := len(l.cluster.Pods)
	for _, w := range l.list {
		missing := l.missingPods(w)
		total += missing
		if total > objects.MaxPods {
			field := map[string]string{"Job": "spec.parallelism", "DaemonSet": "spec"}[w.kind]
			return w.entry.Problemf(cmp.Or(field, "spec.replicas"), "%d more pods take the input past the limit of %d", missing, objects.MaxPods)
		}
	}
	return nil
}

func (l *loader) note(err error) {
	if problem, found := errors.AsType[manifest.Problem](err); found {
		l.problems = append(l.problems, problem)
	}
}
