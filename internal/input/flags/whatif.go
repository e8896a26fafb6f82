package flags

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

// Disruptions are what the what-if flags do to the nodes at the start.
type Disruptions struct {
	LoseNodes, Outage, Drain []labels.Selector
	// DrainAtOnce is 0 for all.
	DrainAtOnce int
	// OutOfStock holds the names of node groups or pools, as they were given.
	OutOfStock []string
}

// whatIfFlags are those that take a value. --cronjobs is the other.
var whatIfFlags = []whatIfFlag{
	{"scale", "what if a workload had other replicas, as `KIND/[NAMESPACE/]NAME=N`; repeatable", (*Settings).addScale},
	{"delete", "what if an object were deleted with its pods, as `KIND/[NAMESPACE/]NAME`; repeatable", (*Settings).addDelete},
	{"hpa", "what if every HorizontalPodAutoscaler were at its `BOUND`: min or max", (*Settings).setHPA},
	{"load", "what if the target of every HPA and ScaledObject had its replicas times this `FACTOR`, within its bounds", (*Settings).setLoad},
	{"lose-nodes", "what if the nodes that match a label `SELECTOR` vanished; repeatable", func(s *Settings, text string) error {
		return addSelector(&s.Disruptions.LoseNodes, text)
	}},
	{"outage", "what if the nodes that match a label `SELECTOR` became unreachable; repeatable", func(s *Settings, text string) error {
		return addSelector(&s.Disruptions.Outage, text)
	}},
	{"drain", "what if the nodes that match a label `SELECTOR` were drained; repeatable", func(s *Settings, text string) error {
		return addSelector(&s.Disruptions.Drain, text)
	}},
	{"drain-at-once", "drain `N` nodes at a time, the next when the pods of an earlier one run again (default: all)", (*Settings).setDrainAtOnce},
	{"out-of-stock", "what if the cloud had no nodes for this `GROUP` or pool; repeatable", func(s *Settings, id string) error {
		s.Disruptions.OutOfStock = append(s.Disruptions.OutOfStock, id)
		return nil
	}},
}

type whatIfFlag struct {
	name, usage string
	parse       func(*Settings, string) error
}

// IsWhatIf reports whether the flag changes the cluster, and so belongs to the second side of a diff only.
func (a Arg) IsWhatIf() bool {
	return a.Name == "cronjobs" || slices.ContainsFunc(whatIfFlags, func(flag whatIfFlag) bool { return flag.name == a.Name })
}

// ParseTarget reads KIND/[NAMESPACE/]NAME.
func ParseTarget(text string) (target apiserver.Target, ok bool) {
	parts := strings.Split(text, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return target, false
	}
	target = apiserver.Target{Kind: parts[0], Name: parts[len(parts)-1]}
	if len(parts) == 3 {
		target.Namespace = parts[1]
	}
	return target, true
}

func (s *Settings) addScale(text string) error {
	name, number, _ := strings.Cut(text, "=")
	target, ok := ParseTarget(name)
	replicas, err := strconv.ParseUint(number, 10, 31)
	if err != nil || !ok {
		return errors.New("want KIND/[NAMESPACE/]NAME=N, such as deployment/shop/web=20")
	}
	scale := controllers.Scale{Kind: target.Kind, Namespace: target.Namespace, Name: target.Name, Replicas: int(replicas)}
	s.WhatIf.Scale = append(s.WhatIf.Scale, scale)
	return nil
}

func (s *Settings) addDelete(text string) error {
	target, ok := ParseTarget(text)
	if !ok {
		return errors.New("want KIND/[NAMESPACE/]NAME, such as deployment/shop/web")
	}
	s.Delete = append(s.Delete, target)
	return nil
}

func (s *Settings) setHPA(bound string) error {
	s.WhatIf.HPA = bound
	if bound != "min" && bound != "max" {
		return errors.New("want min or max")
	}
	return nil
}

func (s *Settings) setLoad(text string) error {
	factor, err := strconv.ParseFloat(text, 64)
	if err != nil || !(factor > 0) || math.IsInf(factor, 0) { // NaN too.
		return errors.New("want a factor above 0, such as 2.5")
	}
	s.WhatIf.Load = factor
	return nil
}

func (s *Settings) setDrainAtOnce(text string) error {
	nodes, err := strconv.ParseUint(text, 10, 31)
	if err != nil || nodes == 0 {
		return errors.New("want a number of nodes, from 1 up")
	}
	s.Disruptions.DrainAtOnce = int(nodes)
	return nil
}

func (s *Settings) setJobTime(text string) error {
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return errors.New("want a time above 0, such as 5m")
	}
	s.WhatIf.JobTime = duration
	return nil
}

// needTime are the flags that mean nothing in one loop.
var needTime = []string{"job-time", "drain-at-once"}

// addSelector refuses an empty one, which would match every node, and is most likely an unset variable.
func addSelector(selectors *[]labels.Selector, text string) error {
	selector, err := labels.Parse(text)
	if err == nil && selector.Empty() {
		return errors.New("want a label selector, such as topology.kubernetes.io/zone=a")
	}
	*selectors = append(*selectors, selector)
	return err
}
