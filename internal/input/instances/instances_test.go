package instances_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

func find(t *testing.T, name string) instances.Type {
	t.Helper()
	found, err := new(instances.Catalogue).Find(name)
	require.NoError(t, err)
	return found
}

func mebibytes(text string) float64 {
	amount := resource.MustParse(text)
	return amount.AsApproximateFloat64() / (1 << 20)
}

// The figures are those that live nodes reported.
func TestEstimatesMatchRealNodes(t *testing.T) {
	b8ms := instances.Type{Cloud: instances.Azure, Name: "Standard_B8ms", CPUs: 8, MemoryMiB: 32 << 10}
	for _, node := range []struct {
		machine                    instances.Machine
		cpu, capacity, allocatable string
		storage                    string
		pods                       int64
	}{
		{instances.Machine{Type: find(t, "m7a.4xlarge"), DiskGiB: 100, SelfManaged: true}, "15890m", "64422252Ki", "61422956Ki", "95491281146", 234},
		{instances.Machine{Type: find(t, "r5.xlarge")}, "3920m", "30.887Gi", "29.917Gi", "", 58},
		{instances.Machine{Type: find(t, "n2-highmem-4")}, "3920m", "32880872Ki", "29085928Ki", "47060071478", 110},
		{instances.Machine{Type: b8ms, Version: "1.32"}, "7820m", "32859916Ki", "30453516Ki", "119703055367", 110},
		{instances.Machine{Type: find(t, "Standard_E4s_v3"), Version: "1.28.5"}, "3860m", "31.354Gi", "27.062Gi", "", 110},
	} {
		t.Run(node.machine.Name, func(t *testing.T) {
			capacity, allocatable := node.machine.Resources()
			assert.Equal(t, node.cpu, allocatable.Cpu().String())
			assert.Equal(t, node.pods, allocatable.Pods().Value())
			reserved := mebibytes(capacity.Memory().String()) - mebibytes(allocatable.Memory().String())
			assert.InDelta(t, mebibytes(node.capacity)-mebibytes(node.allocatable), reserved, 1.1)
			assert.InEpsilon(t, mebibytes(node.capacity), mebibytes(capacity.Memory().String()), 0.006)
			if node.storage != "" {
				assert.InEpsilon(t, mebibytes(node.storage), mebibytes(allocatable.StorageEphemeral().String()), 0.001)
			}
		})
	}
}

func TestLimitsThatDependOnTheType(t *testing.T) {
	for name, pods := range map[string]int64{"m5.large": 29, "m7a.4xlarge": 110, "m6i.16xlarge": 250} {
		_, allocatable := instances.Machine{Type: find(t, name)}.Resources()
		assert.Equal(t, pods, allocatable.Pods().Value(), name)
	}
	for name, cpu := range map[string]string{"e2-medium": "940m", "e2-custom-small-2048": "940m", "e2-custom-2-4096": "1930m"} {
		_, allocatable := instances.Machine{Type: find(t, name)}.Resources()
		assert.Equal(t, cpu, allocatable.Cpu().String(), name)
	}
}

func TestFind(t *testing.T) {
	assert.Equal(t, instances.Type{Cloud: instances.AWS, Name: "p4d.24xlarge", CPUs: 96, MemoryMiB: 1152 << 10, GPUs: 8, Interfaces: 15, Addresses: 50}, find(t, "p4d.24xlarge"))
	assert.Equal(t, instances.Type{Cloud: instances.Azure, Name: "Standard_D4pls_v5", CPUs: 4, MemoryMiB: 8 << 10, Arm: true}, find(t, "standard_d4pls_v5_Promo"))
	assert.Equal(t, instances.Type{Cloud: instances.GCE, Name: "custom-6-23040", CPUs: 6, MemoryMiB: 23040}, find(t, "custom-6-23040"))
	assert.Equal(t, instances.Type{Cloud: instances.Azure, Name: "Standard_DS2_v2", CPUs: 2, MemoryMiB: 7168}, find(t, "Standard_DS2_v2"))
	assert.Equal(t, instances.Type{Cloud: instances.Azure, Name: "Standard_D3_v2", CPUs: 4, MemoryMiB: 14 << 10}, find(t, "Standard_D3_v2"))

	var catalogue instances.Catalogue
	for name, want := range map[string]string{"m6i.2xlrge": "nearest are m6i.2xlarge", "Standard_M8ms": "az vm list-skus", "n2-standard-7": "gcloud compute machine-types list"} {
		_, err := catalogue.Find(name)
		require.ErrorContains(t, err, want)
	}
	catalogue.Add(instances.Type{Name: "Standard_M8ms"})
	assert.Equal(t, []string{"Standard_B8ms", "Standard_M8ms"}, catalogue.Match("*8ms"))
}

func TestAPriceAppliesOnlyWhereItHolds(t *testing.T) {
	own := &apis.PriceList{ObjectMeta: metav1.ObjectMeta{Name: "ours"}, Spec: apis.PriceListSpec{
		Region: "eu-west-1", OnDemand: map[string]float64{"m5.large": 0.107}, Spot: map[string]float64{"m5.large": 0.04},
	}}
	of := func(name, zone, key, value string) *instances.Price {
		labels := map[string]string{v1.LabelInstanceTypeStable: name, v1.LabelTopologyZone: zone, key: value}
		return instances.Prices{Lists: []*apis.PriceList{own}}.Of(&v1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}}, false)
	}
	const capacityType = "eks.amazonaws.com/capacityType"
	assert.InDelta(t, 0.096, of("m5.large", "us-east-1a", "", "").PerHour, 1e-9)
	assert.Regexp(t, `us-east-1, \d{4}-`, of("m5.large", "us-east-1a", "", "").Source)
	assert.Equal(t, &instances.Price{PerHour: 0.107, Source: "PriceList ours, eu-west-1"}, of("m5.large", "eu-west-1b", "", ""))
	assert.InDelta(t, 0.04, of("m5.large", "eu-west-1b", capacityType, "SPOT").PerHour, 1e-9)
	assert.Nil(t, of("m5.xlarge", "eu-west-1b", "", ""))
	assert.Nil(t, of("m5.large", "us-east-1a", capacityType, "SPOT"))
	assert.Nil(t, of("m5.large", "us-east-1a", v1.LabelOSStable, "windows"))
	assert.Nil(t, of("m5.large", "us-east-1-bos-1a", v1.LabelTopologyRegion, "us-east-1"))
}
