package nodegroups

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/util/taints"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// doubtSettings passes over what cannot matter to this group.
func (f *finder) doubtSettings(group *Group, pool cloudfiles.Pool) {
	if examples := group.examples(); len(examples) > 0 {
		f.doubtExamples(group, pool, examples)
	}
	f.diagnostics.Add(f.doubtsOf(group, pool.Unsimulated)...)
	f.diagnostics.Add(f.successors(group, pool, pool.RoomChange)...)
	group.planned = pool.RoomChange
}

// examples are the members that show what a new node is like.
func (g *Group) examples() []*v1.Node {
	return filter(g.Members, func(node *v1.Node) bool { return isUsable(node) && g.Launches(node) })
}

// passingTaint matches the keys of those that a node loses once it is ready.
var passingTaint = regexp.MustCompile(`(?i)not-?ready|readiness|startup|uninitiali[sz]ed|^ignore-taint\.`)

// keepsPodsOff holds for a taint that is no mere preference, and that a ready node still has.
func (f *finder) keepsPodsOff(taint v1.Taint) bool {
	isPassing := passingTaint.MatchString(taint.Key) || slices.Contains(f.settings.Options.StartupTaints, taint.Key)
	return taint.Effect != v1.TaintEffectPreferNoSchedule && !isPassing
}

// doubtExamples is for a file that is ahead of its group's nodes, since the new ones are simulated as copies of those.
func (f *finder) doubtExamples(group *Group, pool cloudfiles.Pool, examples []*v1.Node) {
	lack := func(kind *diag.Kind, what string) {
		f.warn(kind, group.ID, "has %s in its file and on none of its nodes; its new nodes are simulated as copies of those", what)
	}
	hasLimit := func(node *v1.Node) bool { return node.Status.Allocatable.Pods().Value() == int64(pool.MaxPods) }
	if pool.MaxPods > 0 && !slices.ContainsFunc(examples, hasLimit) {
		lack(diag.NodeNotSimulated, fmt.Sprint("a limit of ", pool.MaxPods, " pods"))
	}

	for _, taint := range pool.Taints {
		hasTaint := func(node *v1.Node) bool { return taints.TaintExists(node.Spec.Taints, &taint) }
		isOptional := taint.Key == string(instances.GPUResource) // GKE sets it only in some clusters.
		if f.keepsPodsOff(taint) && !isOptional && !slices.ContainsFunc(examples, hasTaint) {
			lack(diag.GrowthNotSimulated, "the taint "+taint.ToString())
		}
	}
}

// autoscalerInFiles is the last that a file describes, or else empty.
func autoscalerInFiles(store *objects.Store) *cloudfiles.Autoscaler {
	autoscaler := &cloudfiles.Autoscaler{}
	for file := range objects.Each[*cloudfiles.File](store) {
		autoscaler = cmp.Or(file.Autoscaler, autoscaler)
	}
	return autoscaler
}

func (f *finder) doubtAutoscalerSettings() {
	autoscaler := autoscalerInFiles(f.store)
	for _, row := range bearings {
		fields := fieldsBearingOn(row.bearing, autoscaler.Unsimulated)
		kind := diag.AutoscalerDiffers
		if row.bearing == cloudfiles.OnScaleDown {
			kind = row.kind
		}
		if len(fields) > 0 {
			subject := diag.Subject{Kind: "Autoscaler", Name: "default"}
			f.diagnostics.Add(kind.New(subject, "the autoscaler's settings have %s, %s", some(fields), row.words))
		}
	}
}

// Priorities is the ConfigMap that kOps makes for the priority expander, or nil.
func (f Found) Priorities() *v1.ConfigMap {
	autoscaler := autoscalerInFiles(f.finder.store)
	patterns := merged(autoscaler.Priorities)
	for _, group := range f.Groups {
		if pool := group.pool; autoscaler.RanksPools && pool != nil && pool.Priority != nil {
			patterns[*pool.Priority] = append(patterns[*pool.Priority], cmp.Or(pool.ID, pool.Name))
		}
	}
	if len(patterns) == 0 {
		return nil
	}
	text, _ := yaml.Marshal(patterns) // It holds only numbers and text.
	return &v1.ConfigMap{Data: map[string]string{"priorities": string(text)}}
}
