package fix_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/fixtures"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// The fixes are carried out from their words alone, as a person would, with none of the code that found them.
func TestEveryOfferedFixPlacesItsPods(t *testing.T) {
	t.Parallel()
	scheduler, err := simulator.NewScheduler(t.Context(), simulator.SchedulerOptions{})
	require.NoError(t, err)
	kinds := map[string]int{}
	check := func(name string, fresh func() (orchestrator.Input, orchestrator.Options)) {
		input, options := fresh()
		options.Scheduler = scheduler
		options.Fixes = true
		result, err := orchestrator.Simulate(t.Context(), input, options)
		require.NoError(t, err, name)
		for _, offer := range offersIn(result) {
			r := &reader{pods: offer.all, group: offer.fix.NodeGroup, result: result}
			r.input, r.options = fresh()
			r.options.Scheduler = scheduler
			r.follow(t, offer.fix.Change, kinds)
			assert.True(t, r.places(t, offer.pods), "%s: %q does not place %v", name, offer.fix.Change, offer.pods)
		}
	}
	for seed := range uint64(100) {
		check(fmt.Sprint("seed ", seed), func() (orchestrator.Input, orchestrator.Options) { return testcluster.Random(seed) })
	}
	texts := map[string]string{}
	for name, c := range situations {
		texts[name] = "---\n" + strings.Join(c.documents, "\n---\n")
	}
	for _, name := range fixtures.ExampleNames() {
		text, err := fixtures.ExampleYAML(name)
		require.NoError(t, err)
		texts[name] = string(text)
	}
	for name, text := range texts {
		check(name, func() (orchestrator.Input, orchestrator.Options) {
			scenario, err := fixtures.Read(t.Context(), name, strings.NewReader(text))
			require.NoError(t, err)
			return scenario.Input, scenario.Options
		})
	}
	for _, step := range steps {
		assert.Positive(t, kinds[step.words.String()], "no fix had the step %s", step.words)
	}
}

type offer struct {
	// pods are an entry's, and all are those of every entry of its workload that got this fix.
	pods, all []string
	fix       orchestrator.Fix
}

func offersIn(result *orchestrator.Result) []offer {
	var offers []offer
	add := func(pods []string, fixes []orchestrator.Fix) {
		for _, fix := range fixes {
			offers = append(offers, offer{pods: pods, fix: fix})
		}
	}
	for _, entry := range result.PodsRemainUnschedulable {
		add(entry.Pods, entry.Fixes)
	}
	for _, entry := range result.PodsDeferred {
		add(entry.Pods, entry.Fixes)
	}
	stem := func(o offer) string { return strings.TrimRight(o.pods[0], "0123456789") }
	for i := range offers {
		for _, other := range offers {
			if other.fix == offers[i].fix && stem(other) == stem(offers[i]) {
				offers[i].all = append(offers[i].all, other.pods...)
			}
		}
	}
	return offers
}

// reader carries out a fix on an input of its own.
type reader struct {
	input   orchestrator.Input
	options orchestrator.Options
	result  *orchestrator.Result
	pods    []string
	group   string
	// replicas are the pods and those that are pending with the same spec or from the same manifest.
	replicas    []*v1.Pod
	bufferEdits []func(*v1.PodSpec)
}

func (r *reader) follow(t *testing.T, change string, kinds map[string]int) {
	pending := slices.DeleteFunc(slices.Clone(r.input.Cluster.Pods), func(pod *v1.Pod) bool { return kube.NodeOf(pod) != "" })
	named := func(pod *v1.Pod) bool { return slices.Contains(r.pods, kube.Key(pod)) }
	first := &v1.Pod{} // A buffer's pods are not in the input.
	if at := slices.IndexFunc(pending, named); at >= 0 {
		first = pending[at]
	}
	for _, group := range equivalence.BuildPodGroups(pending) {
		if other := group.Pods[0]; slices.ContainsFunc(group.Pods, named) || len(other.OwnerReferences) > 0 && kube.Workload(other) == kube.Workload(first) {
			r.replicas = append(r.replicas, group.Pods...)
		}
	}
	for _, pod := range r.replicas {
		*pod = *pod.DeepCopy() // Replicas share their parts.
	}
	texts := strings.Split(change, "; ")
	slices.SortStableFunc(texts, func(a, b string) int { return strings.Count(b, "group like") - strings.Count(a, "group like") })
	for _, text := range texts {
		at := slices.IndexFunc(steps, func(s step) bool { return s.words.MatchString(text) })
		require.GreaterOrEqual(t, at, 0, "unknown step %q", text)
		kinds[steps[at].words.String()]++
		steps[at].do(r, steps[at].words.FindStringSubmatch(text)[1:])
	}
}

// places allows for later loops.
func (r *reader) places(t *testing.T, pods []string) bool {
	for _, r.options.UntilStable = range []bool{r.options.UntilStable, true} {
		result, err := orchestrator.Simulate(t.Context(), r.input, r.options)
		require.NoError(t, err)
		if sets.New(result.PodsTriggeredScaleUp...).Insert(result.PodsFitExistingNodes...).HasAll(pods...) {
			return true
		}
	}
	return false
}

func (r *reader) editPods(edit func(*v1.PodSpec)) {
	for _, pod := range r.replicas {
		edit(&pod.Spec)
	}
	if len(r.replicas) == 0 { // They are a buffer's, which are made anew in each loop.
		r.bufferEdits = append(r.bufferEdits, edit)
		r.input.Workloads = orchestrator.Workloads(timeline.WithEdit(timeline.Setup(r.input.Workloads), r.editBufferPod))
	}
}

func (r *reader) editInfo(edit func(*orchestrator.NodeGroupInfo)) {
	info := r.input.NodeGroupInfos[r.group]
	edit(&info)
	r.input.NodeGroupInfos[r.group] = info
}

func (r *reader) status() orchestrator.NodeGroupStatus {
	return r.result.NodeGroups[slices.IndexFunc(r.result.NodeGroups, func(s orchestrator.NodeGroupStatus) bool { return s.Name == r.group })]
}

// editNodes changes the declared template or the members, whichever the autoscaler copies.
func (r *reader) editNodes(edit func(*v1.Node)) {
	r.editInfo(func(info *orchestrator.NodeGroupInfo) {
		if len(info.Members) == 0 || r.status().TemplateNode == "" {
			info.Template = new(*info.Template)
			info.Template.Node = info.Template.Node.DeepCopy()
			edit(info.Template.Node)
			return
		}
		for i, node := range r.input.Cluster.Nodes {
			if slices.Contains(info.Members, node.Name) {
				r.input.Cluster.Nodes[i] = node.DeepCopy()
				edit(r.input.Cluster.Nodes[i])
			}
		}
	})
}

func (r *reader) resize(minSize, maxSize, targetSize int) {
	at := slices.IndexFunc(r.input.NodeGroups, func(group orchestrator.NodeGroup) bool { return group.Id() == r.group })
	r.input.NodeGroups[at] = orchestrator.NewNodeGroup(r.group, minSize, maxSize, targetSize)
}

// split leaves the first zone, and the nodes that are on their way, to the group itself.
func (r *reader) split(zones []string, maxSize int) {
	info := r.input.NodeGroupInfos[r.group]
	size := r.status().TargetSize
	for _, zone := range zones[1:] {
		part := orchestrator.NodeGroupInfo{PricePerHour: info.PricePerHour}
		for _, node := range r.input.Cluster.Nodes {
			if node.Labels[v1.LabelTopologyZone] == zone && slices.Contains(info.Members, node.Name) {
				part.Members = append(part.Members, node.Name)
			}
		}
		info.Members = sets.List(sets.New(info.Members...).Delete(part.Members...))
		id := r.group + "-" + zone
		r.input.NodeGroups = append(r.input.NodeGroups, orchestrator.NewNodeGroup(id, 0, maxSize, len(part.Members)))
		r.input.NodeGroupInfos[id] = part
		size -= len(part.Members)
	}
	r.input.NodeGroupInfos[r.group] = info
	r.resize(0, maxSize, max(0, size))
}

func (r *reader) declare(slice *resourceapi.ResourceSlice) {
	r.editInfo(func(info *orchestrator.NodeGroupInfo) {
		info.Template = new(*info.Template)
		info.Template.ResourceSlices = append(info.Template.ResourceSlices, slice)
	})
}

func (r *reader) storageClass(name string) *storagev1.StorageClass {
	classes := r.input.Cluster.StorageClasses
	return classes[slices.IndexFunc(classes, func(class *storagev1.StorageClass) bool { return class.Name == name })]
}

func (r *reader) addGroup() {
	if strings.HasSuffix(r.group, "-new") {
		return
	}
	status := r.status()
	info := r.input.NodeGroupInfos[r.group]
	added := orchestrator.NodeGroupInfo{Template: info.Template, PricePerHour: info.PricePerHour}
	for _, node := range r.input.Cluster.Nodes {
		if node.Name == status.TemplateNode {
			added.Template = &simulator.Template{Node: node}
		}
	}
	for _, slice := range r.input.Cluster.ResourceSlices {
		if name := slice.Spec.NodeName; name != nil && *name == status.TemplateNode {
			added.Template.ResourceSlices = append(added.Template.ResourceSlices, slice)
		}
	}
	for _, csiNode := range r.input.Cluster.CSINodes {
		if csiNode.Name == status.TemplateNode {
			added.Template.CSINode = csiNode
		}
	}
	r.group += "-new"
	r.input.NodeGroups = append(r.input.NodeGroups, orchestrator.NewNodeGroup(r.group, 0, status.MaxSize, 0))
	r.input.NodeGroupInfos[r.group] = added
}

type step struct {
	words *regexp.Regexp
	do    func(r *reader, values []string)
}

func says(words string, do func(*reader, []string)) step {
	return step{regexp.MustCompile("^" + words + "$"), do}
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func label(r *reader, pair []string) {
	r.editNodes(func(node *v1.Node) { node.Labels[pair[0]] = pair[1] })
}

func dropTerms(terms *[]v1.PodAffinityTerm, key string) {
	*terms = slices.DeleteFunc(*terms, func(term v1.PodAffinityTerm) bool { return term.TopologyKey == key })
}

var steps = []step{
	says(`wait for a later loop.*`, func(*reader, []string) {}),
	says(`(?:wait until the backoff of (.*) ends|bring (.*) back to health)`, func(r *reader, v []string) {
		r.group = v[0] + v[1]
		r.editInfo(func(info *orchestrator.NodeGroupInfo) { info.State = orchestrator.StateReady })
	}),
	says(`raise the maxSize of (.*) from \d+ to (\d+)`, func(r *reader, v []string) {
		r.group = v[0]
		r.resize(r.status().MinSize, number(v[1]), r.status().TargetSize)
	}),
	says(`raise --max-nodes-total to (\d+)`, func(r *reader, v []string) { r.options.MaxNodesTotal = number(v[0]) }),
	says(`raise --max-nodes-per-scaleup to (\d+)`, func(r *reader, v []string) { r.options.MaxNodesPerScaleUp = new(number(v[0])) }),
	says(`raise --ok-total-unready-count to (\d+)`, func(r *reader, v []string) { r.options.OKUnreadyCount = new(number(v[0])) }),
	says(`raise the maximum of --cores-total to (\d+)`, func(r *reader, v []string) { r.options.MaxCores = new(int64(number(v[0]))) }),
	says(`raise the maximum of --memory-total to (\d+)`, func(r *reader, v []string) { r.options.MaxMemoryGiB = new(int64(number(v[0]))) }),
	says(`raise the maximum of --gpu-total for (.*) to (\d+)`, func(r *reader, v []string) { r.options.MaxGPUs[v[0]] = int64(number(v[1])) }),
	says(`set --startup-taint=(\S*), .*`, func(r *reader, v []string) { r.options.StartupTaints = append(r.options.StartupTaints, v[0]) }),
	says(`do without --all-or-nothing`, func(r *reader, _ []string) { r.options.AllOrNothing = false }),

	says(`declare the label (.*)=(.*) in the template of .*`, label),
	says(`add the label (.*)=(.*) to the nodes of .*`, label),
	says(`add a node group like .* with (.*)=(.*)`, func(r *reader, v []string) {
		r.addGroup()
		label(r, v)
	}),
	says(`declare (\S*): (\S*) in the template of .*`, func(r *reader, v []string) {
		r.editNodes(func(node *v1.Node) {
			more := v1.ResourceList{v1.ResourceName(v[0]): resource.MustParse(v[1])}
			maps.Copy(node.Status.Capacity, more)
			maps.Copy(node.Status.Allocatable, more)
		})
	}),
	says(`remove the taint ([^=]*)=?.*:.* from those nodes of .*`, func(r *reader, v []string) {
		r.editNodes(func(node *v1.Node) {
			node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint v1.Taint) bool { return taint.Key == v[0] })
		})
	}),
	says(`split .* into one node group for each zone \((.*)\), each with a maxSize of (\d+)`, func(r *reader, v []string) {
		r.split(strings.Split(v[0], ", "), number(v[1]))
	}),

	says(`declare a resource slice of (\S*) with (\d+) devices? in the template of .*`, func(r *reader, v []string) {
		spec := resourceapi.ResourceSliceSpec{Driver: v[0], NodeName: new("new"), Pool: resourceapi.ResourcePool{Name: "new", ResourceSliceCount: 1}}
		for i := range number(v[1]) {
			spec.Devices = append(spec.Devices, resourceapi.Device{Name: fmt.Sprint("d", i)})
		}
		r.declare(&resourceapi.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: "new"}, Spec: spec})
	}),
	says(`declare the resource slices of node (\S*) in the template of .*`, func(r *reader, v []string) {
		for _, slice := range r.input.Cluster.ResourceSlices {
			if name := slice.Spec.NodeName; name != nil && *name == v[0] {
				r.declare(slice)
			}
		}
	}),
	says(`recreate StorageClass (\S*) with volumeBindingMode: (.*)`, func(r *reader, v []string) {
		r.storageClass(v[0]).VolumeBindingMode = new(storagev1.VolumeBindingMode(v[1]))
	}),
	says(`add a StorageClass (\S*) like (\S*), .*`, func(r *reader, v []string) {
		added := r.storageClass(v[1]).DeepCopy()
		r.input.Cluster.StorageClasses = append(r.input.Cluster.StorageClasses, added)
		added.Name = v[0]
	}),
	says(`set storageClassName: (\S*) on the unbound claims in namespace (\S*) that have none`, func(r *reader, v []string) {
		for _, claim := range r.input.Cluster.PersistentVolumeClaims {
			if claim.Namespace == v[1] && claim.Spec.VolumeName == "" && claim.Spec.StorageClassName == nil {
				claim.Spec.StorageClassName = &v[0]
			}
		}
	}),

	says(`lower the pod's (.*) request to (.*)`, func(r *reader, v []string) {
		r.editPods(func(spec *v1.PodSpec) {
			requests := kube.Requests(&v1.Pod{Spec: *spec}).DeepCopy()
			requests[v1.ResourceName(v[0])] = resource.MustParse(v[1])
			for container := range kube.Containers(spec) {
				container.Resources = v1.ResourceRequirements{}
			}
			spec.Resources = nil
			spec.Overhead = nil
			spec.Containers[0].Resources.Requests = requests
		})
	}),
	says(`add a toleration for ([^=]*)=?(.*):(.*)`, func(r *reader, v []string) {
		r.editPods(func(spec *v1.PodSpec) {
			spec.Tolerations = append(spec.Tolerations, v1.Toleration{Key: v[0], Value: v[1], Effect: v1.TaintEffect(v[2])})
		})
	}),
	says(`remove (.*) from the pod's nodeSelector`, func(r *reader, v []string) {
		r.editPods(func(spec *v1.PodSpec) { delete(spec.NodeSelector, v[0]) })
	}),
	says(`remove (.*) from the pod's required node affinity`, func(r *reader, v []string) {
		r.editPods(func(spec *v1.PodSpec) {
			if required := kube.RequiredNodeAffinity(spec); required != nil {
				for i := range required.NodeSelectorTerms {
					term := &required.NodeSelectorTerms[i]
					onKey := func(e v1.NodeSelectorRequirement) bool { return e.Key == v[0] }
					term.MatchExpressions = slices.DeleteFunc(term.MatchExpressions, onKey)
					term.MatchFields = slices.DeleteFunc(term.MatchFields, onKey)
					if len(term.MatchExpressions)+len(term.MatchFields) == 0 {
						spec.Affinity.NodeAffinity = nil
					}
				}
			}
		})
	}),
	says(`stop using host port (\d+)/(.*)`, func(r *reader, v []string) {
		r.editPods(func(spec *v1.PodSpec) {
			for container := range kube.Containers(spec) {
				container.Ports = slices.DeleteFunc(container.Ports, func(port v1.ContainerPort) bool { return int(port.HostPort) == number(v[0]) })
			}
		})
	}),
	says(`set whenUnsatisfiable: ScheduleAnyway on the pod's spread over (.*)`, func(r *reader, v []string) {
		r.editPods(func(spec *v1.PodSpec) {
			spec.TopologySpreadConstraints = slices.DeleteFunc(spec.TopologySpreadConstraints, func(c v1.TopologySpreadConstraint) bool { return c.TopologyKey == v[0] })
		})
	}),
	says(`make the pod's affinity over (.*) preferred`, func(r *reader, v []string) {
		r.editPods(func(spec *v1.PodSpec) {
			dropTerms(&spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, v[0])
		})
	}),
	says(`make the pod's anti-affinity over (.*) preferred`, func(r *reader, v []string) {
		r.editPods(func(spec *v1.PodSpec) {
			dropTerms(&spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, v[0])
		})
	}),
}
