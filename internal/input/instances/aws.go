package instances

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

//go:embed aws.csv
var awsText string

// awsTable has the types of EC2, and their on-demand prices for Linux in one region.
var awsTable = sync.OnceValues(func() (types []Type, prices apis.PriceListSpec) {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(awsText, "\r", "")), "\n")
	heading := strings.Split(lines[1], ",")
	prices.Region, prices.Date, _ = strings.Cut(heading[len(heading)-1], " ")
	prices.OnDemand = map[string]float64{}
	for _, line := range lines[2:] {
		cells := strings.Split(line, ",")
		number := func(column int) int64 {
			n, _ := strconv.ParseInt(cells[column], 10, 64) // The generator wrote it.
			return n
		}
		types = append(types, Type{
			Cloud: AWS, Name: cells[0], CPUs: number(1), MemoryMiB: number(2), Arm: cells[3] == "true",
			GPUs: number(4), OtherGPUs: number(5), Interfaces: number(6), Addresses: number(7),
		})
		if price, err := strconv.ParseFloat(cells[8], 64); err == nil {
			prices.OnDemand[cells[0]] = price
		}
	}
	return types, prices
})

// EC2Type is one item of aws ec2 describe-instance-types.
type EC2Type struct {
	InstanceType  string
	VCpuInfo      struct{ DefaultVCpus int32 }
	MemoryInfo    struct{ SizeInMiB int32 }
	ProcessorInfo struct{ SupportedArchitectures []string }
	GpuInfo       struct {
		Gpus []struct {
			Manufacturer string
			Count        int32
		}
	}
	NetworkInfo struct {
		MaximumNetworkInterfaces, Ipv4AddressesPerInterface, DefaultNetworkCardIndex int32
		NetworkCards                                                                 []struct{ NetworkCardIndex, MaximumNetworkInterfaces int32 }
	}
}

// Type counts the interfaces of the default network card alone, as EKS does.
func (e EC2Type) Type() Type {
	t := Type{
		Cloud: AWS, Name: e.InstanceType, CPUs: int64(e.VCpuInfo.DefaultVCpus), MemoryMiB: int64(e.MemoryInfo.SizeInMiB),
		Arm:        slices.Index(e.ProcessorInfo.SupportedArchitectures, "arm64") == 0,
		Interfaces: int64(e.NetworkInfo.MaximumNetworkInterfaces), Addresses: int64(e.NetworkInfo.Ipv4AddressesPerInterface),
	}
	for _, gpu := range e.GpuInfo.Gpus {
		if gpu.Manufacturer == "" || strings.EqualFold(gpu.Manufacturer, "NVIDIA") {
			t.GPUs += int64(gpu.Count)
		} else {
			t.OtherGPUs += int64(gpu.Count)
		}
	}
	for _, card := range e.NetworkInfo.NetworkCards {
		if card.NetworkCardIndex == e.NetworkInfo.DefaultNetworkCardIndex {
			t.Interfaces = int64(card.MaximumNetworkInterfaces)
		}
	}
	return t
}
