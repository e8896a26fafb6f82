package simulator

import (
	"context"
	"errors"
	"slices"

	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// deviceNeed is a request for count different devices among its candidates.
type deviceNeed struct {
	name       string
	count      int
	candidates []*device
	// watches is set for admin access, which leaves a device to others.
	watches bool
}

// exceeds reports whether counting proves that the devices cannot serve the claims.
// It leaves out capacities and counters, which only take candidates away, so false proves nothing.
func (w wantedDevices) exceeds(ctx context.Context, devices []*device) (bool, error) {
	var all []deviceNeed
	short := false
	proven := true
	for _, claim := range w.claims {
		var needs []deviceNeed
		for i := range claim.Requests {
			request := &claim.Requests[i]
			candidates, err := w.candidatesFor(ctx, request, devices)
			if errors.Is(err, errSelectorFailed) {
				proven = false
			} else if err != nil {
				return false, err
			}
			needs = append(needs, deviceNeed{request.Name, leastCount(request), candidates, hasAdminAccess(request)})
		}
		for _, constraint := range claim.Constraints {
			short = short || !canMeet(constraint, needs)
		}
		all = append(all, needs...)
	}
	return proven && (short || !canServe(all)), nil
}

// canServe looks for a bipartite matching of the devices to the needs.
func canServe(needs []deviceNeed) bool {
	holders := map[*device]*deviceNeed{}
	for i := range needs {
		need := &needs[i]
		if need.count > len(need.candidates) {
			return false
		}
		if need.watches {
			continue
		}
		exclusive := need.count
		for _, candidate := range need.candidates {
			if candidate.shareable() {
				exclusive--
			}
		}
		for range exclusive {
			if !takeDevice(need, holders, sets.New[*device]()) {
				return false
			}
		}
	}
	return true
}

// takeDevice gives the need one more device: a free one, or one whose holder can take another.
func takeDevice(need *deviceNeed, holders map[*device]*deviceNeed, tried sets.Set[*device]) bool {
	for _, candidate := range need.candidates {
		holder := holders[candidate]
		if holder == need || candidate.shareable() || tried.Has(candidate) {
			continue
		}
		tried.Insert(candidate)
		if holder == nil || takeDevice(holder, holders, tried) {
			holders[candidate] = need
			return true
		}
	}
	return false
}

func (d *device) shareable() bool { return ptr.Deref(d.AllowMultipleAllocations, false) }

// canMeet considers one constraint alone, and only the requests that it covers in all their alternatives.
func canMeet(constraint resourceapi.DeviceConstraint, needs []deviceNeed) bool {
	covered := slices.DeleteFunc(slices.Clone(needs), func(need deviceNeed) bool {
		return len(constraint.Requests) > 0 && !slices.Contains(constraint.Requests, need.name)
	})
	name := constraint.MatchAttribute
	if name == nil {
		name = constraint.DistinctAttribute
	}
	if name == nil || len(covered) == 0 {
		return true
	}

	// byValue has the covered needs once for each value, with only the candidates that have it.
	byValue := map[any][]deviceNeed{}
	total := 0
	for i, need := range covered {
		total += need.count
		for _, candidate := range need.candidates {
			attribute, found := candidate.attribute(*name)
			if !found {
				continue
			}
			value := scalarOf(attribute)
			if value == nil { // Lists match if they overlap, which counting cannot follow.
				return true
			}
			if byValue[value] == nil {
				byValue[value] = withoutCandidates(covered)
			}
			byValue[value][i].candidates = append(byValue[value][i].candidates, candidate)
		}
	}

	if constraint.MatchAttribute == nil {
		return total <= len(byValue)
	}
	for _, alike := range byValue {
		if canServe(alike) {
			return true
		}
	}
	return total == 0
}

func withoutCandidates(needs []deviceNeed) []deviceNeed {
	needs = slices.Clone(needs)
	for i := range needs {
		needs[i].candidates = nil
	}
	return needs
}

// scalarOf is nil for a list.
func scalarOf(attribute resourceapi.DeviceAttribute) any {
	type version string
	switch {
	case attribute.StringValue != nil:
		return *attribute.StringValue
	case attribute.IntValue != nil:
		return *attribute.IntValue
	case attribute.BoolValue != nil:
		return *attribute.BoolValue
	case attribute.VersionValue != nil:
		return version(*attribute.VersionValue)
	}
	return nil
}
