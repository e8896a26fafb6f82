package objects

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/currency"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// readCloudFile is false if the object is in none of the clouds' formats.
func (in *inspection) readCloudFile(t manifest.TypeMeta) bool {
	file, err := cloudfiles.Read(t.APIVersion, t.Kind, in.source.JSON)
	if file == nil {
		return false
	}
	in.name = "cloud file"
	if fault, ok := errors.AsType[cloudfiles.ResourceError](err); ok {
		in.name = fault.Address
		err = fault.Err
	}
	if err != nil {
		in.refuse(DescribeError(err))
		return true
	}
	in.entry = &Entry{Object: file, Group: apis.Group, Kind: cloudfiles.Kind, At: in.source.Position}
	in.cloudFile(file)
	return true
}

// maxAmount keeps a type's CPUs and MiB from overflowing when they are scaled.
const maxAmount = 1 << 30

func (in *inspection) cloudFile(file *cloudfiles.File) {
	for _, t := range file.Types {
		if t.Name == "" || min(t.CPUs, t.MemoryMiB) <= 0 || max(t.CPUs, t.MemoryMiB, t.GPUs, t.Interfaces, t.Addresses) > maxAmount ||
			!slices.Contains([]instances.Cloud{instances.AWS, instances.GCE, instances.Azure}, t.Cloud) {
			in.refuse("", fmt.Sprintf("instance type %q needs a name, CPUs and memory; give the command's whole output", t.Name))
		}
	}
	for i, pool := range file.Pools {
		in.name = describe("node group", "", pool.Title())
		least := min(pool.MinSize, pool.InitialSize, pool.DiskGiB, pool.MaxPods, pool.GPUs, pool.LocalSSDs)
		switch {
		case pool.Title() == "":
			in.refuse("", "its name is missing")
		case least < 0 || pool.TargetSize != nil && *pool.TargetSize < 0:
			in.refuse("", "a size must not be negative")
		case pool.MaxSize != nil && *pool.MaxSize < pool.MinSize && !pool.Fixed:
			in.refuse("", fmt.Sprintf("its minimum size, %d, is above its maximum, %d", pool.MinSize, *pool.MaxSize))
		}
		if i == 0 || file.Pools[i-1].Title() != pool.Title() || !slices.Equal(file.Pools[i-1].Taints, pool.Taints) { // Once for all of a pool's zones.
			in.checkTaints(pool.Taints, field.NewPath("taints"))
		}
		in.checkKubelet(pool)
	}
	for _, cluster := range file.ClusterDefaults {
		in.name = describe("cluster", "", cluster.Cluster)
		if cluster.MaxPods < 0 {
			in.refuse("", "a size must not be negative")
		}
		in.checkTaints(cluster.Taints, field.NewPath("taints"))
		in.checkKubelet(cluster)
	}
}

func (in *inspection) checkKubelet(pool cloudfiles.Pool) {
	for _, reserved := range []map[string]string{pool.KubeReserved, pool.SystemReserved} {
		for _, name := range slices.Sorted(maps.Keys(reserved)) {
			if amount, err := ParseQuantity(reserved[name]); err != nil || amount.Sign() < 0 {
				in.refuse("", "the "+name+" that its kubelet reserves is not a quantity such as 500m or 1Gi")
			}
		}
	}
	for _, signal := range slices.Sorted(maps.Keys(pool.EvictionHard)) {
		if amount, err := ParseThreshold(pool.EvictionHard[signal], resource.Quantity{}); err != nil || amount.Sign() < 0 {
			in.refuse("", "its kubelet's eviction threshold for "+signal+" is neither a quantity nor a percentage")
		}
	}
}

// ParseThreshold reads one of the kubelet's for eviction: a quantity, or a percentage of the capacity.
func ParseThreshold(text string, capacity resource.Quantity) (resource.Quantity, error) {
	number, isShare := strings.CutSuffix(text, "%")
	if !isShare {
		return ParseQuantity(text)
	}
	percent, err := strconv.ParseFloat(number, 64)
	if inRange := percent >= 0 && percent <= 100; !inRange {
		err = strconv.ErrRange
	}
	if err != nil || percent == 100 { // The kubelet takes 100% for no threshold.
		return resource.Quantity{}, err
	}
	return *resource.NewQuantity(int64(capacity.AsApproximateFloat64()*percent/100), resource.BinarySI), nil
}

func (in *inspection) priceList(list *apis.PriceList) {
	if len(list.Spec.OnDemand)+len(list.Spec.Spot) == 0 && list.Spec.Currency == "" {
		in.refuse("spec", "has no prices: give onDemand or spot")
	}
	if list.Spec.Currency != "" {
		unit, err := currency.ParseISO(list.Spec.Currency)
		if err != nil {
			in.refuse("spec.currency", "must be an ISO 4217 code, such as EUR")
		}
		list.Spec.Currency = unit.String()
	}
	byKey := func(name string, prices map[string]float64) map[string]float64 {
		keyed := map[string]float64{}
		for _, t := range slices.Sorted(maps.Keys(prices)) {
			keyed[instances.Key(t)] = prices[t]
			if prices[t] <= 0 || prices[t] > 1e12 {
				in.refuse(specPath.Child(name).Key(t).String(), "must be above 0 and at most 1e12; leave out a price that is unknown")
			}
		}
		return keyed
	}
	list.Spec.OnDemand = byKey("onDemand", list.Spec.OnDemand)
	list.Spec.Spot = byKey("spot", list.Spec.Spot)
}
