package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Subject is the pod, workload or queued Job that someone asked about.
type Subject struct {
	name    string
	pending map[string]bool
	// nonPending are bound or nominated to a node, or have finished.
	nonPending []*v1.Pod
	job        *queueing.Job
}

// Has reports whether a pending pod is one of the subject's.
func (s *Subject) Has(pod *v1.Pod) bool { return s.pending[kube.Key(pod)] }

// The kinds that kubectl would accept before a name.
var (
	podKinds      = []string{"pod", "pods", "po"}
	workloadKinds = []string{
		"deployment", "deployments", "deploy", "replicaset", "replicasets", "rs", "statefulset", "statefulsets", "sts",
		"daemonset", "daemonsets", "ds", "job", "jobs",
	}
)

// IsKind reports whether a word could come before a name, as in kubectl describe pod NAME.
func IsKind(word string) bool {
	kind, _, _ := strings.Cut(strings.ToLower(word), ".")
	return slices.Contains(podKinds, kind) || slices.Contains(workloadKinds, kind)
}

// Find accepts [KIND/][NAMESPACE/]NAME. A namespace that is called like a kind wins.
func (d *Document) Find(query, namespace string) (*Subject, error) {
	found := d.subjects(query, namespace, true, true)
	if kind, rest, qualified := strings.Cut(query, "/"); len(found) == 0 && qualified {
		kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
		found = d.subjects(rest, namespace, slices.Contains(podKinds, kind), slices.Contains(workloadKinds, kind))
	}
	names := slices.Sorted(maps.Keys(found))
	switch len(names) {
	case 1:
		return found[names[0]], nil
	case 0:
		if d.Finished.History.First.Cluster.Nodes.Named(query) != nil {
			return nil, fmt.Errorf("%q is a node; ask for node/%s", query, query)
		}
		for _, c := range d.summaries() {
			if !slices.Contains(first(names, 6), c.label()) {
				names = append(names, c.label())
			}
		}
		if len(names) == 0 {
			return nil, fmt.Errorf("the input has no pod, workload with pods or queued Job named %q", query)
		}
		return nil, fmt.Errorf("the input has no pod, workload with pods or queued Job named %q; pending are %s", query, words.Some(names, 6))
	}
	return nil, fmt.Errorf("%q is in several namespaces: say which of %s", query, words.Some(names, 6))
}

// subjects is keyed by namespace/name. A pod of that very name wins over a workload.
func (d *Document) subjects(query, namespace string, pods, workloads bool) map[string]*Subject {
	if namespace != "" && !strings.Contains(query, "/") {
		query = namespace + "/" + query
	}
	matches := func(key string) bool {
		return key == query || !strings.Contains(query, "/") && strings.HasSuffix(key, "/"+query)
	}
	asPod := map[string]*Subject{}
	asWorkload := map[string]*Subject{}
	at := func(in map[string]*Subject, name string) *Subject {
		if in[name] == nil {
			in[name] = &Subject{name: name, pending: map[string]bool{}}
		}
		return in[name]
	}
	each := func(name, workload string, add func(*Subject)) {
		if pods && matches(name) {
			add(at(asPod, name))
		}
		if workloads && matches(workload) {
			add(at(asWorkload, workload))
		}
	}
	for _, c := range d.summaries() {
		for _, name := range c.pods {
			each(name, c.workload, func(s *Subject) { s.pending[name] = true })
		}
	}
	for _, pod := range d.input.Cluster.Pods {
		if (kube.NodeOf(pod) != "" || kube.Finished(pod)) && (!kube.Nominated(pod) || d.pod(kube.Key(pod)) == nil) {
			each(kube.Key(pod), kube.Workload(pod), func(s *Subject) { s.nonPending = append(s.nonPending, pod) })
		}
	}
	for i, job := range d.Jobs {
		if workloads && matches(job.Name) {
			at(asWorkload, job.Name).job = &d.Jobs[i]
		}
		for name, s := range asPod {
			if d.pod(name) != nil && kube.Workload(d.pod(name)) == job.Name {
				s.job = &d.Jobs[i]
			}
		}
	}
	maps.Copy(asWorkload, asPod)
	return asWorkload
}
