package decision

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// SkipReason is one thing that keeps a node group from growing.
type SkipReason int

// The reasons, in the order in which the autoscaler looks for them.
const (
	// SkipUnhealthy is what the autoscaler remembers, and SkipUnreadyMembers what it finds.
	SkipUnhealthy SkipReason = iota
	SkipUnreadyMembers
	SkipBackoff
	SkipMaxSize
	SkipAtomicTooLarge
	SkipNoTemplate
	SkipQuota
)

// Skip is a reason with its facts.
type Skip struct {
	Reason SkipReason
	// Nodes is the least that the group can grow by, for SkipAtomicTooLarge and SkipQuota.
	Nodes int
	// Overruns are those of one quota, for SkipQuota.
	Overruns []Overrun

	release releases.Release
}

// Message is the autoscaler's own, letter for letter.
func (s Skip) Message() string {
	switch s.Reason {
	case SkipBackoff:
		return "in backoff after failed scale-up"
	case SkipMaxSize:
		return "max node group size reached"
	case SkipAtomicTooLarge:
		return "atomic scale-up exceeds cluster node count limit"
	case SkipQuota:
		var resources []string
		for _, overrun := range s.Overruns {
			resources = append(resources, overrun.Resource)
		}
		if s.Overruns[0].Quota == ClusterWide && !s.release.Has(releases.Quotas) {
			slices.Sort(resources)
			return fmt.Sprintf("max cluster %s limit reached", strings.Join(resources, ", "))
		}
		return fmt.Sprintf("exceeded quota: %q, resources: %s", s.Overruns[0].Quota, strings.Join(resources, ", "))
	}
	return "not ready for scale-up"
}

// skipMessages has the first reason. If that is a quota, the autoscaler names all that are exceeded.
func (g *Group) skipMessages() (messages []string) {
	for i, skip := range g.Skips {
		if i == 0 || g.Skips[0].Reason == SkipQuota {
			messages = append(messages, skip.Message())
		}
	}
	return messages
}

func because(message string) *scheduler.Rejection {
	return &scheduler.Rejection{Messages: []string{message}}
}

func (l *loop) findSkipped() {
	left := l.leftOfLimits()
	for _, group := range l.record.Groups {
		group.Skips = l.skipsOf(group, left)
	}
}

func (l *loop) skipsOf(group *Group, left []int64) (skips []Skip) {
	step := 1
	if group.Info.ZeroOrMax {
		step = max(1, group.Room())
	}
	for reason, applies := range [...]bool{
		SkipUnhealthy:      group.Info.State == StateUnhealthy,
		SkipUnreadyMembers: group.State == StateUnhealthy && group.Info.State != StateUnhealthy,
		SkipBackoff:        group.Info.State == StateBackoff,
		SkipMaxSize:        group.Room() == 0,
		SkipAtomicTooLarge: group.Info.ZeroOrMax && group.Room() > l.record.RoomInCluster(),
		SkipNoTemplate:     group.Template == nil,
	} {
		if applies {
			skips = append(skips, Skip{Reason: SkipReason(reason), Nodes: step})
		}
	}
	isTooMuch := func(charge limitCharge) bool { return int64(step) > left[charge.limit]/charge.amount }
	if group.Template == nil || !slices.ContainsFunc(group.limitCharges, isTooMuch) {
		return skips
	}
	for _, quota := range l.record.Quotas {
		if overruns := Overruns([]QuotaUsage{quota}, group, step); len(overruns) > 0 {
			skips = append(skips, Skip{SkipQuota, step, overruns, group.release})
		}
	}
	return skips
}
