package judge

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Generate makes the same case for the same seed. Consecutive seeds go through the kinds in turn.
func Generate(seed int) *Case {
	kind := kinds[seed%len(kinds)]
	d := &draft{Case: Case{Seed: seed, Kind: kind.name}, random: rand.New(rand.NewPCG(uint64(seed), 0))}
	d.nodes = d.between(2, 4)
	kind.write(d)

	d.After = rendered(d.objects)
	whole := d.oneIn(4)
	for _, m := range d.After {
		if whole || !slices.Contains(d.Before, m) || slices.Contains(d.edited, m.Name) {
			d.Applied = append(d.Applied, m)
		}
	}
	for _, m := range d.Before {
		if !slices.ContainsFunc(d.After, func(kept Manifest) bool { return kept.Name == m.Name }) {
			d.Deleted = append(d.Deleted, m)
		}
	}
	return &d.Case
}

// draft is a case in the making. A kind adds objects, calls deploy, and then alters them: that is the change.
//
// The scheduler's ties must not decide how many pods run. So room is counted in slots of one core, a pod takes
// one slot or fits no node, and only one workload at a time competes for scarce slots.
type draft struct {
	Case
	random  *rand.Rand
	objects []runtime.Object
	// edited names the objects that have Edits. They are applied even if their manifest stays the same.
	edited []string

	nodes int32
	// slots is how many the workloads take before the change.
	slots int32
	// alone leaves out the workloads that only stand by.
	alone bool
	// dedicated gives every node one more taint.
	dedicated bool
	// podSecurity is the level that the namespace enforces, if any.
	podSecurity string
}

// plenty of spare slots leaves room on every node for all that a change makes.
const plenty = 60

// deploy ends the cluster as it is before the change, with nodes that have so many slots to spare in all.
func (d *draft) deploy(spare int32) {
	if !d.alone && d.oneIn(3) {
		d.deployment("bystander", d.between(1, 2))
	}
	if !d.alone && d.oneIn(4) {
		d.daemonSet("agent")
	}
	d.Before = rendered(d.objects)

	infrastructure := []runtime.Object{d.namespaceObject()}
	left := d.slots + spare
	for i := range d.nodes {
		slots := left / (d.nodes - i)
		left -= slots
		infrastructure = append(infrastructure, d.node(i, slots))
		// A drained node would leave its group below the maximum.
		if d.nodeName(i) != d.Drain {
			d.NodeGroups = append(d.NodeGroups, fullGroup(d.nodeName(i)))
		}
	}
	d.Infrastructure = rendered(infrastructure)
}

func (d *draft) add(object runtime.Object) { d.objects = append(d.objects, object) }

func (d *draft) remove(object runtime.Object) {
	d.objects = slices.DeleteFunc(d.objects, func(other runtime.Object) bool { return other == object })
}

// editDeployment changes it on the cluster, and not in its manifest.
func (d *draft) editDeployment(name, patch string) {
	d.Edits = append(d.Edits, Edit{fmt.Sprintf("/apis/apps/v1/namespaces/%s/deployments/%s", d.namespace(), name), patch})
	d.edited = append(d.edited, name)
}

// between includes both ends.
func (d *draft) between(least, most int32) int32 { return least + d.random.Int32N(most-least+1) }

func (d *draft) oneIn(n int) bool { return d.random.IntN(n) == 0 }

func pick[T any](d *draft, choices ...T) T { return choices[d.random.IntN(len(choices))] }
