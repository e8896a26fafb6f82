package controllers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Target is a workload that has a scale. It is read-only once Load has returned.
type Target struct {
	Kind, Namespace, Name string
	// Running is how many replicas need no new pod.
	Running int
	// MaxReplicas is that of its HPA or ScaledObject, if it is Autoscaled.
	Autoscaled  bool
	MaxReplicas int
	// Wanted is what --load asks of it, before its bounds.
	Wanted int

	// replicas is the number that kubectl scale would set.
	replicas *int
	// plural is set for a custom kind.
	plural string
	// maker has the template of its pods, or of the last of its pod sets. It is nil if there is none.
	maker *workload
}

func (t *Target) String() string { return t.Namespace + "/" + t.Name }

// Replicas is how many it asks for, after the what-if flags.
func (t *Target) Replicas() int { return *t.replicas }

// MayOwn takes the workload of a pod, as namespace/name. The pods of a custom kind may go by the name of an object that it makes.
func (t *Target) MayOwn(workload string) bool {
	if t.plural != "" {
		return strings.HasPrefix(workload, t.Namespace+"/")
	}
	return workload == t.String()
}

// IsHeld reports whether --load would take it past its maximum.
func (t *Target) IsHeld() bool { return t.Wanted > t.MaxReplicas }

var scalableKinds = map[string]string{
	"deploy": "Deployment", "deployment": "Deployment", "deployments": "Deployment",
	"sts": "StatefulSet", "statefulset": "StatefulSet", "statefulsets": "StatefulSet",
	"rs": "ReplicaSet", "replicaset": "ReplicaSet", "replicasets": "ReplicaSet",
	"ro": "Rollout", "lws": "LeaderWorkerSet", "prom": "Prometheus", "am": "Alertmanager",
}

func (l *loader) listTargets() {
	l.targets = map[objectKey]*Target{}
	add := func(key objectKey, target Target) {
		target.Kind = key.kind
		target.Namespace = key.namespace
		target.Name = key.name
		l.targets[key] = &target
	}

	for _, w := range l.list {
		if objects.ReplicasOf(w.object()) != nil {
			add(w.objectKey, Target{Running: l.running[w].active, replicas: &w.replicas, maker: w})
		}
	}
	for _, c := range l.customs {
		if !c.wanted.Scalable {
			continue
		}
		target := Target{replicas: &c.scale, plural: c.plural}
		for _, set := range c.sets {
			target.Running += set.found
			if set.spec.Template != nil {
				target.maker = set.workload
			}
		}
		add(c.objectKey, target)
	}
}

// Target finds one as kubectl does. The namespace may be empty if the name is in only one.
func (ws *Workloads) Target(typedKind, namespace, name string) (*Target, error) {
	typed, _, _ := strings.Cut(strings.ToLower(typedKind), ".")
	kind := scalableKinds[typed]
	for _, t := range ws.targets {
		if t.plural != "" && typed == t.plural || typed == strings.ToLower(t.Kind) {
			kind = t.Kind
		}
	}
	if kind == "" {
		return nil, errors.New("only a deployment, statefulset or replicaset can be scaled, or another kind in the input that has a scale")
	}

	var found *Target
	var namespaces []string
	for _, t := range ws.targets {
		if t.Kind == kind && t.Name == name && (namespace == "" || namespace == t.Namespace) {
			found = t
			namespaces = append(namespaces, t.Namespace)
		}
	}
	slices.Sort(namespaces)
	if len(namespaces) == 0 {
		return nil, fmt.Errorf("the input has no such %s", kind)
	}
	if len(namespaces) > 1 {
		return nil, fmt.Errorf("there is one in each of %s; write KIND/NAMESPACE/NAME", strings.Join(namespaces, ", "))
	}
	return found, nil
}

// Autoscaled lists the targets of HPAs and ScaledObjects, by name.
func (ws *Workloads) Autoscaled() []*Target {
	targets := slices.DeleteFunc(slices.Collect(maps.Values(ws.targets)), func(t *Target) bool { return !t.Autoscaled })
	slices.SortFunc(targets, func(a, b *Target) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Kind, b.Kind))
	})
	return targets
}

// MissingTargets names, as KIND NAMESPACE/NAME, what an HPA or a ScaledObject scales and is no workload of the input.
func (ws *Workloads) MissingTargets() []string { return ws.missingTargets }

// PodOf is one more pod of a target, as admission leaves it. It is nil if the input does not tell.
func (ws *Workloads) PodOf(t *Target) *v1.Pod {
	if t.maker == nil {
		return nil
	}
	model, err := t.maker.newModel(ws.admitter.WithDiagnostics(&diag.List{}))
	if err != nil { // A run that makes the pod reports that.
		return nil
	}
	return model.pod
}
