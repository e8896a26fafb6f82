package decision

import (
	"context"
	"maps"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// findUnschedulable tries the pods that fit no candidate on every group, the skipped
// ones too, to tell "lift its limit and the pod runs" from "it would not fit anyway".
//
// It works on clones. On the originals it would set Schedulable for a pod that only a
// skipped group fits, and that pod would be reported as awaiting an evaluation that never comes.
func (r *Record) findUnschedulable(ctx context.Context) ([]Unschedulable, error) {
	var clones []*equivalence.PodGroup
	for _, original := range r.PodGroups {
		if !original.Schedulable {
			clones = append(clones, original.Clone())
		}
	}
	tried := make([][]*equivalence.PodGroup, len(r.Groups))
	for i, group := range r.Groups {
		if len(group.Skips) == 0 || group.Template != nil && !r.Flags.DisableSkippedGroupSimulation {
			tried[i] = clones
		}
	}
	rejections := make([][]*scheduler.Rejection, len(r.Groups))
	if err := r.tryOnNewNodes(ctx, r.Groups, tried, rejections); err != nil {
		return nil, err
	}
	return r.withReasons(clones, r.Groups, rejections), nil
}

// withReasons reports a skipped group as skipped unless the pods would not fit it. rejections is empty for a group that was not tried.
func (r *Record) withReasons(podGroups []*equivalence.PodGroup, groups []*Group, rejections [][]*scheduler.Rejection) []Unschedulable {
	otherwise := make([]*scheduler.Rejection, len(groups))
	for i, group := range groups {
		if len(group.Skips) > 0 {
			otherwise[i] = &scheduler.Rejection{Messages: group.skipMessages()}
		} else { // It may grow, so if these pods fit it, it was withdrawn.
			otherwise[i] = because(string(r.Withdrawn))
		}
	}
	entries := make([]Unschedulable, len(podGroups))
	// Neighbours mostly have the same reasons, and a map is much sooner copied than built.
	fill := func(from, to int) {
		entry := Unschedulable{Rejected: map[string]*scheduler.Rejection{}, Skipped: map[string]*scheduler.Rejection{}}
		previous := make([]*scheduler.Rejection, len(groups))
		for j := from; j < to; j++ {
			entry = Unschedulable{podGroups[j].Pods, maps.Clone(entry.Rejected), maps.Clone(entry.Skipped)}
			for i, group := range groups {
				reason := otherwise[i]
				if len(rejections[i]) > 0 && rejections[i][j] != nil {
					reason = rejections[i][j]
				}
				if reason != previous[i] {
					previous[i] = reason
					entry.set(group.ID, reason, reason == otherwise[i] && len(group.Skips) > 0)
				}
			}
			entries[j] = entry
		}
	}
	parallel.Chunks(len(entries), len(entries)/r.Flags.Workers+1, fill)
	return entries
}

func (u *Unschedulable) set(group string, reason *scheduler.Rejection, skipped bool) {
	if skipped {
		u.Skipped[group] = reason
		delete(u.Rejected, group)
	} else {
		u.Rejected[group] = reason
		delete(u.Skipped, group)
	}
}
