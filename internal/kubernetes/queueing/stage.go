package queueing

import (
	"context"
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
)

// Options are what admission needs besides the objects.
type Options struct {
	Gates Gates
	// ProvisioningRequests means that the autoscaler serves them.
	ProvisioningRequests bool
	Now                  time.Time
	// Failed holds, by name, the requests that are known to fail for good. Their Jobs give their quota back.
	Failed map[string]provisioning.Answer
}

// Admission is what the queues did. It is read-only once its requests have their pods.
type Admission struct {
	// Store is the input with each queued Job as Kueue leaves it: running in its flavor, or suspended.
	Store *objects.Store
	// PassedOver counts, by kind, the queue objects that play no part.
	PassedOver map[string]int

	// Competing names the Jobs that compete for quota, as namespace/name.
	Competing []string

	jobs     []*queuedJob
	requests []*request
	// given and options make it again.
	given   *objects.Store
	options Options
}

// stage is the work of one Admit.
type stage struct {
	*Admission
	*catalog
	Options
	diagnostics *diag.List
	problems    manifest.Problems

	admitter         *apiserver.Admitter
	templates        shareable.Templates
	limitRanges      map[string][]*v1.LimitRange
	queues           map[string]*quota.Queue
	inactive         map[string]*refusal
	workloadsByOwner map[ownerKey][]*kueue.Workload
	// dropped are the supplied Workloads that Kueue would delete.
	dropped map[*kueue.Workload]bool
}

// queuedJob is a Job that Kueue manages, and its verdict so far.
type queuedJob struct {
	Job
	entry     *objects.Entry
	job       *batchv1.Job
	queueName string
	// workload is the one that stands for it: the supplied one, if that holds quota, or else a new one.
	workload, supplied *kueue.Workload
	ticket             *quota.Ticket
	// running is the Job once it has been let go.
	running *batchv1.Job
	// requeued means that Kueue stops it, whether or not it is admitted again.
	requeued bool
	request  *request
}

// Admit says which of the store's Jobs Kueue would let run. It leaves the store as it is.
func Admit(ctx context.Context, store *objects.Store, options Options, diagnostics *diag.List) (*Admission, error) {
	s, err := admit(ctx, store, options, diagnostics)
	if err != nil {
		return nil, err
	}
	return s.Admission, nil
}

func admit(ctx context.Context, store *objects.Store, options Options, diagnostics *diag.List) (*stage, error) {
	// 1. Which queues are there, and which Jobs are theirs?
	queueObjects, err := readCatalog(store, diagnostics)
	if err != nil {
		return nil, err
	}
	s := &stage{
		Admission: &Admission{Store: store, PassedOver: queueObjects.passedOver, given: store, options: options}, catalog: queueObjects, Options: options,
		diagnostics: diagnostics, dropped: map[*kueue.Workload]bool{}, templates: shareable.Templates{},
	}
	s.findJobs()
	if len(s.jobs) == 0 && len(s.entries) == 0 {
		return s, nil
	}
	s.warnOfUncoveredInput()
	// 2. How much of their quota is in use?
	s.buildQueues()
	s.chargeSupplied()
	// 3. Who competes for the rest?
	var tickets []*quota.Ticket
	for _, j := range s.jobs {
		s.enqueue(j)
		if j.ticket != nil {
			tickets = append(tickets, j.ticket)
			s.Competing = append(s.Competing, j.Name)
		}
	}
	if err := errors.Join(s.problems.Err(), quota.Admit(ctx, tickets, options.Now)); err != nil {
		return nil, err
	}
	// 4. What became of each, and what is asked of the autoscaler?
	for _, j := range s.jobs {
		s.explainWait(j)
		s.diagnose(j)
	}
	s.putJobs()
	s.addGivenRequests()
	return s, nil
}

func (s *stage) findJobs() {
	s.indexWorkloads()
	for job, entry := range objects.Each[*batchv1.Job](s.given) {
		name := s.queueOf(job, entry)
		if name == "" {
			continue
		}
		j := &queuedJob{entry: entry, job: job, queueName: name, Job: Job{
			Name: nameOf(job), Pods: int(podCount(job)),
			Flavors: map[string]string{}, PassedOver: map[string]string{}, MissingQuota: map[string]string{},
		}}
		j.supplied = s.suppliedFor(j)
		if resized(j) {
			s.requeue(j)
		}
		s.jobs = append(s.jobs, j)
	}
}

func (s *stage) buildQueues() {
	s.queues = quota.NewQueues(s.clusterQueues.list, s.cohorts.list, s.flavors.byName)
	s.inactive = map[string]*refusal{}
	s.limitRanges = map[string][]*v1.LimitRange{}
	for _, queue := range s.clusterQueues.list {
		if why := s.whyInactive(queue, s.Gates); why != nil {
			s.inactive[queue.Name] = refuse(why.reason, "ClusterQueue %s is inactive: %s", queue.Name, why.detail)
		} else if s.queues[queue.Name].UnderCycle {
			s.inactive[queue.Name] = refuse("CohortCycle", "the Cohorts above ClusterQueue %s form a cycle", queue.Name)
		}
	}
	for limitRange := range objects.Each[*v1.LimitRange](s.given) {
		s.limitRanges[limitRange.Namespace] = append(s.limitRanges[limitRange.Namespace], limitRange)
	}
	// Its warnings come again, if they still matter, when the admitted Jobs get their pods.
	s.admitter = apiserver.NewAdmitter(s.given, &diag.List{})
}

// putJobs writes the verdicts into the store. A Job that Kueue stops loses its pods.
func (s *stage) putJobs() {
	stopped := map[ownerKey]bool{}
	for _, j := range s.jobs {
		if j.running != nil {
			s.put(j.entry, j.running)
		} else {
			s.put(j.entry, suspend(j.job))
		}
		if j.requeued || j.running == nil && !isSuspended(j.job) {
			stopped[ownerKey{"Job", j.job.Namespace, j.job.Name}] = true
		}
	}
	for pod, entry := range objects.Each[*v1.Pod](s.given) {
		if stopped[ownerOf(pod)] && pod.Status.Phase != v1.PodSucceeded {
			ended := new(*pod)
			ended.Status.Phase = v1.PodFailed
			s.put(entry, ended)
		}
	}
}

func ownerOf(object metav1.Object) ownerKey {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return ownerKey{owner.Kind, object.GetNamespace(), owner.Name}
	}
	return ownerKey{}
}

// put stores an object as if it had come from an entry. Only then is the store copied.
func (s *stage) put(origin *objects.Entry, object metav1.Object) {
	if s.Store == s.given {
		s.Store = s.given.Clone()
	}
	entry := *origin
	entry.Object = object
	s.Store.Put(&entry)
}

func (s *stage) warn(kind *diag.Kind, entry *objects.Entry, field, format string, args ...any) {
	s.diagnostics.Add(entry.Diagnose(kind, field, format, args...))
}
