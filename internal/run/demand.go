package run

import (
	"cmp"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// never is the cost of a type that has no price, or leaves pods out.
const never = math.MaxFloat64

// demand is the pods that some groups hold at rest, and the stuck ones that they would take if they were larger.
// It lets a type be judged without a run.
type demand struct {
	groups []*nodegroups.Group
	pods   map[*nodegroups.Group][]likePods
	// leftOut counts the stuck pods that are not among them, and those that no type holds.
	leftOut int
}

// likePods schedule alike.
type likePods struct {
	count    int
	requests v1.ResourceList
	affinity nodeaffinity.RequiredNodeAffinity
}

func demandOn(s *Finished, groups []*nodegroups.Group) *demand {
	h := s.History
	byNode := map[string]*nodegroups.Group{}
	pods := map[*nodegroups.Group][]*v1.Pod{}
	d := &demand{groups: groups, pods: map[*nodegroups.Group][]likePods{}}
	for _, group := range groups {
		for _, member := range h.Last.Group(group.ID).Members {
			byNode[member.Name] = group
		}
	}
	for _, pod := range h.Last.Cluster.Pods.All() {
		if group := byNode[pod.Spec.NodeName]; group != nil && !kube.StaysOnItsNode(pod) && !kube.Finished(pod) {
			pods[group] = append(pods[group], pod)
		}
	}
	d.leftOut = h.Deferred
	for _, entry := range h.Pods.Unschedulable {
		if at := slices.IndexFunc(groups, func(group *nodegroups.Group) bool { return onlyLacksRoom(entry, group.ID) }); at >= 0 {
			pods[groups[at]] = append(pods[groups[at]], entry.Pods...)
		} else {
			d.leftOut += len(entry.Pods)
		}
	}
	for group, own := range pods {
		for _, podGroup := range h.Last.Flags.Scheduler.BuildPodGroups(own) {
			pod := podGroup.Pods[0]
			d.pods[group] = append(d.pods[group], likePods{len(podGroup.Pods), kube.Requests(pod), nodeaffinity.GetRequiredNodeAffinity(pod)})
		}
	}
	return d
}

func onlyLacksRoom(entry decision.Unschedulable, group string) bool {
	rejection := entry.Rejected[group]
	return rejection == nil || rejection.Plugin == "" || rejection.Plugin == names.NodeResourcesFit
}

// prospect is the best that a type could do.
type prospect struct {
	name string
	// unfit counts the pods that it cannot hold, and leastNodes what the others need if no room is lost.
	unfit, leastNodes int
	leastCost         float64
	// leastSize stands in for an unknown price: cores, with 4 GiB counted as one.
	leastSize float64
	// excess is how many of leastNodes the groups may not have.
	excess int
}

// prospects has the types that hold the most pods, the most promising first.
func (d *demand) prospects(found nodegroups.Found, types []string) (all []prospect, err error) {
	fewest := math.MaxInt
	for _, name := range types {
		p, err := d.prospectOf(found, name)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
		fewest = min(fewest, p.unfit)
	}
	all = slices.DeleteFunc(all, func(p prospect) bool { return p.unfit > fewest })
	if len(all) > 0 {
		d.leftOut += fewest
	}
	slices.SortStableFunc(all, func(a, b prospect) int {
		return cmp.Or(a.excess-b.excess, cmp.Compare(a.leastCost, b.leastCost), cmp.Compare(a.leastSize, b.leastSize))
	})
	return all, nil
}

func (d *demand) prospectOf(found nodegroups.Found, name string) (prospect, error) {
	p := prospect{name: name}
	price := never
	most := 0
	// filled is how many nodes each resource fills. The groups are pooled, since pods may move between them.
	filled := map[v1.ResourceName]float64{}
	size := 0.0
	for i, group := range d.groups {
		most += group.MaxSize
		if len(d.pods[group]) == 0 && i > 0 {
			continue
		}
		changed, err := found.WithType(group, name)
		if err != nil {
			return p, err
		}
		node := changed.Info.RealNode.Node
		if changed.Price != nil {
			price = min(price, changed.Price.PerHour)
		}
		size = node.Status.Capacity.Cpu().AsApproximateFloat64() + node.Status.Capacity.Memory().AsApproximateFloat64()/(4<<30)
		for _, pods := range d.pods[group] {
			if !pods.fit(node) {
				p.unfit += pods.count
				continue
			}
			filled[v1.ResourcePods] += float64(pods.count) / max(1, node.Status.Allocatable.Pods().AsApproximateFloat64())
			for resource, amount := range pods.requests {
				if room := node.Status.Allocatable[resource]; !room.IsZero() {
					filled[resource] += float64(pods.count) * amount.AsApproximateFloat64() / room.AsApproximateFloat64()
				}
			}
		}
	}
	for _, nodes := range filled {
		p.leastNodes = max(p.leastNodes, int(math.Ceil(nodes-1e-6)))
	}
	p.leastCost = never
	p.leastSize = size * float64(p.leastNodes)
	p.excess = max(0, p.leastNodes-most)
	if price < never {
		p.leastCost = price * float64(p.leastNodes)
	}
	return p, nil
}

func (l likePods) fit(node *v1.Node) bool {
	for resource, amount := range l.requests {
		if amount.Cmp(node.Status.Allocatable[resource]) > 0 {
			return false
		}
	}
	matches, _ := l.affinity.Match(node) // A bad selector matches nothing.
	return matches
}

// costIn is what the groups cost once a run has settled, if that placed all the pods that it could have.
func (d *demand) costIn(s *Finished) (cost float64) {
	h := s.History.LastRest()
	if h.StuckPods() > d.leftOut || len(h.Problems) > 0 || len(s.History.Unpriced) > 0 {
		return never
	}
	for _, group := range d.groups {
		end := h.Last.Group(group.ID)
		if end.Info.PricePerHour == nil {
			return never
		}
		cost += *end.Info.PricePerHour * float64(end.NewSize)
	}
	return cost
}
