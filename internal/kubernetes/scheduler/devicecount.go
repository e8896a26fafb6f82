package scheduler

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
	// names are those by which a constraint covers it.
	names      []string
	count      int
	candidates []*device
	// watches is set for admin access, which leaves a device to others.
	watches bool
}

// claimNeeds has each request of a claim twice: as one need that any of its alternatives meets, and as a need for each.
type claimNeeds struct {
	claim        *resourceapi.DeviceClaim
	requests     []deviceNeed
	alternatives [][]deviceNeed
}

// alternativeID is a place in the firstAvailable of a request.
type alternativeID struct {
	claim   *resourceapi.DeviceClaim
	request int
	index   int
}

// deviceCount is what counting proves. It leaves out capacities and counters, which only take candidates away.
type deviceCount struct {
	// short means that the devices cannot serve the claims.
	short bool
	// impossible alternatives are part of no allocation.
	impossible []alternativeID
}

// count proves nothing if a selector fails, so that the allocator reports the failure.
func (w wantedDevices) count(ctx context.Context, devices []*device) (deviceCount, error) {
	claims, err := w.needs(ctx, devices)
	if errors.Is(err, errSelectorFailed) {
		return deviceCount{}, nil
	}
	if err != nil {
		return deviceCount{}, err
	}
	if !canAllocate(claims) {
		return deviceCount{short: true}, nil
	}
	if slices.ContainsFunc(w.claims, mayAbortSearch) {
		return deviceCount{}, nil
	}

	var impossible []alternativeID
	for _, needs := range claims {
		for request, alternatives := range needs.alternatives {
			if len(alternatives) < 2 {
				continue
			}
			var possible []deviceNeed
			for index, alternative := range alternatives {
				needs.requests[request] = alternative
				if canAllocate(claims) {
					possible = append(possible, alternative)
				} else {
					impossible = append(impossible, alternativeID{needs.claim, request, index})
				}
			}
			if len(possible) == 0 {
				return deviceCount{short: true}, nil
			}
			needs.requests[request] = anyOf(needs.claim.Requests[request].Name, possible)
		}
	}
	return deviceCount{impossible: impossible}, nil
}

// needs goes on after a selector that fails, since a later one may pass the limit of cost.
func (w wantedDevices) needs(ctx context.Context, devices []*device) ([]claimNeeds, error) {
	var claims []claimNeeds
	var failure error
	for _, claim := range w.claims {
		needs := claimNeeds{claim: claim}
		for i := range claim.Requests {
			request := &claim.Requests[i]
			var alternatives []deviceNeed
			for _, alternative := range alternativesOf(request) {
				need, err := w.needOf(ctx, request, &alternative, devices)
				if errors.Is(err, errSelectorFailed) {
					failure = err
				} else if err != nil {
					return nil, err
				}
				alternatives = append(alternatives, need)
			}
			needs.requests = append(needs.requests, anyOf(request.Name, alternatives))
			needs.alternatives = append(needs.alternatives, alternatives)
		}
		claims = append(claims, needs)
	}
	return claims, failure
}

// anyOf is a need that is met whenever one of the alternatives is.
func anyOf(name string, alternatives []deviceNeed) deviceNeed {
	if len(alternatives) == 1 {
		return alternatives[0]
	}

	need := deviceNeed{names: []string{name}, count: resourceapi.AllocationResultsMaxSize}
	seen := sets.New[*device]()
	for _, alternative := range alternatives {
		need.count = min(need.count, alternative.count)
		for _, candidate := range alternative.candidates {
			if !seen.Has(candidate) {
				seen.Insert(candidate)
				need.candidates = append(need.candidates, candidate)
			}
		}
	}
	return need
}

// canAllocate is false only if the allocator would find nothing. True proves nothing.
func canAllocate(claims []claimNeeds) bool {
	var all []deviceNeed
	for _, needs := range claims {
		for _, constraint := range needs.claim.Constraints {
			if !canMeet(constraint, needs.requests) {
				return false
			}
		}
		all = append(all, needs.requests...)
	}
	return canServe(all)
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
		return len(constraint.Requests) > 0 && !sets.New(constraint.Requests...).HasAny(need.names...)
	})
	name := constraint.MatchAttribute
	if name == nil && keepsAllDevicesDistinct {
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
