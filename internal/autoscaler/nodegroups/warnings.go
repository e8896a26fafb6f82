package nodegroups

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// defaultMaxSize stands in for an unknown maximum: as much as one scale-up adds by default.
const defaultMaxSize = 1000

// assumeMaxSizes takes the next multiple of defaultMaxSize, so that a larger group can grow too.
func (f *finder) assumeMaxSizes() {
	unsized := map[int][]string{}
	for _, group := range f.groups {
		if !group.sized {
			group.MaxSize = (group.TargetSize()/defaultMaxSize + 1) * defaultMaxSize
			unsized[group.MaxSize] = append(unsized[group.MaxSize], group.ID)
		}
	}
	for _, size := range slices.Sorted(maps.Keys(unsized)) {
		why := ""
		if size > defaultMaxSize {
			why = ", the next thousand above the present size"
		}
		groups := diag.Each(diag.NodeGroup, unsized[size])
		f.diagnostics.Add(diag.UnknownMaximum.About(groups, "the maximum size of %s is unknown, so %d is assumed%s; "+
			"add the ConfigMap %s, a NodeGroup or --nodes=MIN:MAX:NAME", some(unsized[size]), size, why, flags.DefaultStatusName))
	}
}

// warnOfGroups names what could make the answer differ from the real autoscaler's, or from what its user expects.
func (f *finder) warnOfGroups() {
	var empty, unmatched, assumed, assumedCounts []string
	for _, group := range f.groups {
		if zones := zonesOf(group.Members); len(zones) > 1 {
			f.warn(diag.Examined, group.ID, "spans zones %s; the autoscaler plans as if every new node were in the zone "+
				"of the one that it copies, so a pod that needs a particular zone may not get it", some(zones))
		}
		switch {
		case len(group.Members) > 0:
			f.compareTemplate(group)
			if other := filter(group.Members, func(node *v1.Node) bool { return !group.Launches(node) }); len(other) > 0 && group.Info.RealNode != nil {
				f.diagnostics.Add(diag.OtherInstanceType.New(diag.NodeGroup(group.ID), "node group %s launches %s but has nodes of %s; "+
					"the autoscaler plans with a copy of one while they stay, and a diff that changes the type replaces them",
					group.ID, group.InstanceType(), kube.InstanceType(other[0])))
			}
		case group.Declared != nil && (group.TargetSize() == 0 || group.spec.TargetSize != nil): // The user wrote it without nodes.
		case group.pool != nil && (group.TargetSize() == 0 || group.Info.Template == nil && len(f.cluster.Nodes) == 0): // warnOfGaps has said what it lacks.
		case group.pool != nil && group.Info.Template != nil && (len(f.cluster.Nodes) == 0 || group.pool.TargetSize == nil):
			assumed = append(assumed, group.ID)
			assumedCounts = append(assumedCounts, fmt.Sprintf("%d of %s", group.TargetSize(), group.ID))
		case group.TargetSize() > 0 && (group.Info.Template == nil || group.Info.State != decision.StateBackoff):
			unmatched = append(unmatched, group.ID)
		case group.Info.Template == nil:
			empty = append(empty, group.ID)
		}
	}
	f.warnOf(diag.NodesAssumed, unmatched, "no node in the input was matched to %s, although the target size is above 0; "+
		"if there are such nodes, give --node-group-label or a NodeGroup of that name with a nodeSelector")
	if len(assumed) > 0 {
		f.diagnostics.Add(diag.NodesAssumed.About(diag.Each(diag.NodeGroup, assumed), "nodes that the cloud's files count and the input lacks "+
			"are taken to be new and empty: %s; if they run, add a dump of the cluster", some(assumedCounts)))
	}
	f.warnOf(diag.Examined, empty, "with no node to copy and no template, these groups cannot grow here, though the autoscaler may get a template "+
		"from the cloud: %s; add its /snapshotz, or a NodeGroup of that name with a template or an instanceType")
}

func (f *finder) warnOfNodes() {
	nodes := f.cluster.Nodes
	labelFlag := diag.Flag("node-group-label")
	for _, label := range f.settings.NodeGroupLabels {
		if !slices.ContainsFunc(nodes, func(node *v1.Node) bool { return node.Labels[label] != "" }) {
			f.diagnostics.Add(diag.NoEffect.New(labelFlag, "--node-group-label: no node has the label %s", label))
		}
	}
	if len(f.groups) == 0 && len(nodes) > 0 {
		kind := diag.Simulated
		if f.settings.Namespace != "" && !f.foundNone { // An autoscaler runs, so it has groups.
			kind = diag.MayHoldMore
		}
		message := "no node groups were found; name the nodes' pool label with --node-group-label, or declare a NodeGroup"
		if keys := likelyPoolLabels(f.ownNodes); len(keys) > 0 && kind == diag.MayHoldMore {
			message += fmt.Sprintf(". The pools may be told apart by %s: try --node-group-label=%s", words.Some(keys, 3), shellWord(keys[0]))
		}
		f.diagnostics.Add(kind.New(labelFlag, "%s", message))
	}
	f.warnOfEmptyNodes()
}

// warnOfEmptyNodes goes by the nodes of a real cluster, since each of those runs at least a system pod.
func (f *finder) warnOfEmptyNodes() {
	for _, entry := range slices.Concat(f.store.Entries, f.store.Deleted) { // The cluster lacks those that the change has just deleted.
		if pod, is := entry.Object.(*v1.Pod); is && pod.Spec.NodeName != "" && !kube.Finished(pod) {
			return
		}
	}
	for _, entry := range objects.Each[*v1.Node](f.store) {
		if entry.FromCluster {
			f.diagnostics.Add(diag.PodsNotDumped.New(entry.Subject(),
				"no pod in the input runs on a node, so the nodes look empty; dump the pods of all namespaces, with -A"))
			return
		}
	}
}

// warn is about one group. One warning stands for all groups with the same format.
func (f *finder) warn(kind *diag.Kind, id, format string, args ...any) {
	f.diagnostics.Add(kind.New(diag.NodeGroup(id), "node group %s %s", id, fmt.Sprintf(format, args...)).On(format))
}

// warnOf gives one warning for all the groups, if there are any.
func (f *finder) warnOf(kind *diag.Kind, ids []string, format string) {
	if len(ids) > 0 {
		f.diagnostics.Add(kind.About(diag.Each(diag.NodeGroup, ids), format, some(ids)))
	}
}

func some(names []string) string { return words.Some(names, 5) }

func isReady(node *v1.Node) bool {
	ready, _ := kube.Ready(node)
	return ready
}

// compareTemplate warns of a declared template that differs from the nodes. Once the group is empty, the template decides.
func (f *finder) compareTemplate(group *Group) {
	live := filter(group.Members, isReady)
	if len(live) == 0 || group.Declared == nil || group.spec.Template == nil || group.spec.InstanceType != "" {
		return
	}
	template := group.Info.Template.Node
	found := slices.Concat(resourceDifferences(template, live[0]), taintDifferences(template, live), labelDifferences(template, live))
	if len(found) > 0 {
		f.diagnostics.Add(diag.Simulated.New(diag.NodeGroup(group.ID),
			"the template of NodeGroup %s differs from its live nodes, such as %s: %s", group.ID, live[0].Name, some(found)))
	}
}

func resourceDifferences(template, live *v1.Node) (differences []string) {
	const tolerance = 0.05 // The autoscaler's own, for groups to be similar.
	both := maps.Clone(template.Status.Allocatable)
	maps.Copy(both, live.Status.Allocatable)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		declared := template.Status.Allocatable[name]
		actual := live.Status.Allocatable[name]
		a := declared.AsApproximateFloat64()
		b := actual.AsApproximateFloat64()
		if math.Abs(a-b) > tolerance*max(a, b) && !strings.HasPrefix(string(name), v1.ResourceAttachableVolumesPrefix) {
			differences = append(differences, fmt.Sprintf("allocatable %s is %s and theirs is %s", name, &declared, &actual))
		}
	}
	return differences
}

func isTransient(taint v1.Taint) bool {
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/") || strings.HasSuffix(taint.Key, "ClusterAutoscaler")
}

func taintDifferences(template *v1.Node, live []*v1.Node) (differences []string) {
	count := func(taint v1.Taint, nodes ...*v1.Node) int {
		same := func(other v1.Taint) bool { return other.ToString() == taint.ToString() }
		return len(filter(nodes, func(node *v1.Node) bool { return slices.ContainsFunc(node.Spec.Taints, same) }))
	}
	for _, taint := range template.Spec.Taints {
		if count(taint, live...) == 0 {
			differences = append(differences, "they lack taint "+taint.ToString())
		}
	}
	for _, taint := range live[0].Spec.Taints {
		if !isTransient(taint) && count(taint, template) == 0 && count(taint, live...) == len(live) {
			differences = append(differences, "it lacks taint "+taint.ToString())
		}
	}
	return differences
}

func labelDifferences(template *v1.Node, live []*v1.Node) (differences []string) {
	count := func(key, value string) int {
		return len(filter(live, func(node *v1.Node) bool { return metav1.HasLabel(node.ObjectMeta, key) && node.Labels[key] == value }))
	}
	for _, key := range slices.Sorted(maps.Keys(template.Labels)) {
		if value := template.Labels[key]; key != v1.LabelHostname && count(key, value) == 0 {
			differences = append(differences, fmt.Sprintf("they lack label %s=%s", key, value))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(live[0].Labels)) {
		_, declared := template.Labels[key]
		if value := live[0].Labels[key]; !declared && !strings.Contains(key, "beta.kubernetes.io/") && count(key, value) == len(live) {
			differences = append(differences, fmt.Sprintf("it lacks label %s=%s", key, value))
		}
	}
	return differences
}
