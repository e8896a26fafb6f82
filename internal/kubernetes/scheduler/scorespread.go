package scheduler

import (
	"math"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// softSpread is PodTopologySpread's Score, from domain counts.
type softSpread struct {
	rules []softRule
	// needsAllKeys means that a node without one of the topology keys scores nothing.
	needsAllKeys bool
}

type softRule struct {
	counts  *domainCounts
	maxSkew int32
}

// systemSpread is the plugin's default, which it does not export. Each constraint applies without regard to the other's key.
var systemSpread = [][]v1.TopologySpreadConstraint{
	{{TopologyKey: v1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: v1.ScheduleAnyway}},
	{{TopologyKey: v1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: v1.ScheduleAnyway}},
}

func (s *bindState) softSpreadOf(pod *v1.Pod, class *class) (softSpread, error) {
	args := &s.cache.scheduler.scoring.spread
	own := pod.Spec.TopologySpreadConstraints
	made := softSpread{needsAllKeys: true}
	lists := [][]v1.TopologySpreadConstraint{own}
	var selector labels.Selector
	if len(own) == 0 {
		selector = s.runner.defaultSelector(pod)
	}
	switch {
	case len(own) > 0 || selector.Empty():
	case args.DefaultingType == config.SystemDefaulting:
		made.needsAllKeys = false
		lists = systemSpread
	default:
		lists[0] = args.DefaultConstraints
	}
	for _, constraints := range lists {
		defaulted := *pod
		defaulted.Spec.TopologySpreadConstraints = constraints
		spreads, err := kube.SoftSpreads(&defaulted)
		if err != nil {
			return made, err
		}
		for _, spread := range spreads {
			if len(own) == 0 {
				spread.Selector = selector
			}
			key := spread.TopologyKey
			if key == v1.LabelHostname {
				key = eachNode
			}
			rule := s.cache.groups.spreadRule(&defaulted, &spread, key, class.constraints)
			made.rules = append(made.rules, softRule{s.countsOf(rule.group), rule.maxSkew})
		}
	}
	return made, nil
}

// addSpreadScores scores some of the feasible nodes, among which are one with the highest raw score and one with the lowest.
func (s *bindState) addSpreadScores(spread *softSpread, feasible nodeSet, nodes []int, weight int64) {
	if len(spread.rules) == 0 || weight == 0 {
		return
	}
	scored := s.scratch.copyOf(feasible)
	for _, rule := range spread.rules {
		if spread.needsAllKeys {
			scored.keepAll(rule.counts.topology.labelledNodes())
		}
	}

	// A pod weighs more where there are more domains to choose from.
	perPod := make([]float64, len(spread.rules))
	for i, rule := range spread.rules {
		perPod[i] = math.Log(float64(rule.counts.topology.domainsAmong(scored) + 2))
	}

	raw := s.raw // absent for a node that scores nothing.
	lowest := int64(math.MaxInt64)
	highest := int64(0)
	for at, node := range nodes {
		if !scored.has(node) {
			raw[at] = absent
			continue
		}
		sum := 0.0
		for i, rule := range spread.rules {
			if count, labelled := rule.counts.at(node); labelled {
				sum += float64(count)*perPod[i] + float64(rule.maxSkew-1)
			}
		}
		raw[at] = int64(math.Round(sum))
		lowest = min(lowest, raw[at])
		highest = max(highest, raw[at])
	}
	for at, score := range raw {
		switch score {
		case absent:
		case lowest:
			s.totals[at] += weight * fwk.MaxScore
		default:
			s.totals[at] += weight * (fwk.MaxScore * (highest + lowest - score) / highest)
		}
	}
}
