// Package releases is the table of what the Cluster Autoscaler's releases and providers do differently.
package releases

import (
	"fmt"
	"regexp"
	"strconv"
)

// Release is a minor release, such as 33 for 1.33. It stands for its newest patch release.
type Release int

const (
	// Unknown has every feature.
	Unknown Release = 0
	// Oldest is the first release that the table covers. Older ones are taken to act like it.
	Oldest Release = 30
)

// Feature is something that older releases lack.
type Feature int

// The features.
const (
	AzurePrefixedGPULabel Feature = iota
	AWSBalancesAcrossZoneIDs
	LeastWasteByDefault
	CriticalDaemonSetsOnCopies
	WholePodRequests
	SpreadsOverOlderNodes
	AwaitsResourceSlices
	ScalewayShortGPULabel
	AMDAndGaudiGPUs
	GKEDriverLabel
	MinimumAfterScaleUp
	ClusterAPIMachineLabels
	IntelGPUs
	DRAByDefault
	Quotas
	LimitCountsUnreadyNodes
	ClusterAPINodeInfo
	QuotasAfterBalancing
	NominationsAreBindings
	NoUpcomingNodesInBackoff
	SuspendedNodes
	ClusterAPIPause
	ClusterAPIMachineTaints
	AwaitsSlicesOfCopies
	BuffersTakeLargerCount

	CandidatesLeaveFirst
	ThresholdPasses
	CandidatesRemainDomains
	SystemPodTimeout
	CordonsByDefault
	ZeroOrMaxByRegisteredNodes
	PlansAfterScaleUp
	EvictOnCompletion
	MovesByPriority
)

// since has the first release with each feature. docs/differences.md says what each means.
var since = [...]Release{
	AzurePrefixedGPULabel:      32,
	AWSBalancesAcrossZoneIDs:   32,
	LeastWasteByDefault:        33,
	CriticalDaemonSetsOnCopies: 33,
	WholePodRequests:           33,
	SpreadsOverOlderNodes:      33,
	AwaitsResourceSlices:       33,
	ScalewayShortGPULabel:      33,
	AMDAndGaudiGPUs:            34,
	GKEDriverLabel:             34,
	MinimumAfterScaleUp:        34,
	ClusterAPIMachineLabels:    34,
	IntelGPUs:                  35,
	DRAByDefault:               35,
	Quotas:                     35,
	LimitCountsUnreadyNodes:    35,
	ClusterAPINodeInfo:         35,
	QuotasAfterBalancing:       36,
	NominationsAreBindings:     36,
	NoUpcomingNodesInBackoff:   36,
	SuspendedNodes:             36,
	ClusterAPIPause:            36,
	ClusterAPIMachineTaints:    36,
	AwaitsSlicesOfCopies:       36,
	BuffersTakeLargerCount:     37,

	CandidatesLeaveFirst:       32,
	ThresholdPasses:            32,
	CandidatesRemainDomains:    33,
	SystemPodTimeout:           33,
	CordonsByDefault:           34,
	ZeroOrMaxByRegisteredNodes: 34,
	PlansAfterScaleUp:          34,
	EvictOnCompletion:          36,
	MovesByPriority:            37,
}

// flagSince has the first release with each flag that we simulate and that the oldest lacks.
var flagSince = map[string]Release{
	"enable-dynamic-resource-allocation":      32,
	"blocking-system-pod-distruption-timeout": 33,
	"node-deletion-candidate-ttl":             34,
	"capacity-buffer-pod-injection-enabled":   34,
	"capacity-buffer-controller-enabled":      34,
	"allowed-scheduler-names":                 35,
	"enable-csi-node-aware-scheduling":        35,
	"max-node-startup-time":                   35,
	"scale-from-unschedulable":                35,
	"capacity-buffer-pod-dry-run-enabled":     36,
	"capacity-quotas-enabled":                 36,
	"salvo-scale-up":                          36,
	"startup-taint-prefix":                    36,
}

// flagUntil has the last release with each flag that the newest lacks.
var flagUntil = map[string]Release{
	"parallel-drain":        31,
	"max-empty-bulk-delete": 32,
}

// HasFlag reports whether the release would start with one of the flags that we simulate.
func (r Release) HasFlag(name string) bool {
	last, removed := flagUntil[name]
	return r == Unknown || r >= flagSince[name] && (!removed || r <= last)
}

// Has reports whether the release has the feature.
func (r Release) Has(feature Feature) bool { return r == Unknown || r >= since[feature] }

// String is empty for Unknown.
func (r Release) String() string {
	if r == Unknown {
		return ""
	}
	return "1." + strconv.Itoa(int(r))
}

var (
	// A minor number of one digit is far more likely to be someone's own numbering than a release.
	version  = regexp.MustCompile(`^v?1\.([1-9]\d)(?:[-+._].*)?$`)
	imageTag = regexp.MustCompile(`^[^@]*:([^:/@]+)(?:@.*)?$`)
)

// Parse takes a version such as 1.33 or v1.33.2-eks. The empty one is Unknown.
func Parse(text string) (Release, error) {
	if text == "" {
		return Unknown, nil
	}
	parts := version.FindStringSubmatch(text)
	if parts == nil {
		return Unknown, fmt.Errorf("%q is not a version of the autoscaler: want one such as 1.33 or v1.33.2", text)
	}
	minor, err := strconv.Atoi(parts[1])
	return Release(minor), err
}

// Of is Parse for a version that has been checked, or that may be something else.
func Of(text string) Release {
	release, _ := Parse(text) // It is Unknown then.
	return release
}

// OfImage goes by the image's tag.
func OfImage(image string) Release {
	if parts := imageTag.FindStringSubmatch(image); parts != nil {
		return Of(parts[1])
	}
	return Unknown
}
