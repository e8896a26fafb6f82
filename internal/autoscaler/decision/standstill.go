package decision

// standstill is equal for two loops if the same pods wait, and nothing has happened between them that could help one.
// Pods that found no node in the first, or no use for some group, find none in the second. The zero value equals none.
type standstill struct {
	pending  *PendingPods
	openings int
}

// standstill is zero once the loop's snapshot has an upcoming node or a placed pod, and under the reference engine.
func (r *Record) standstill() standstill {
	openings := r.Snapshot.Openings()
	if openings == 0 {
		return standstill{}
	}
	return standstill{r.Pending, openings}
}

func (s standstill) repeats(earlier standstill) bool { return s.pending != nil && s == earlier }
