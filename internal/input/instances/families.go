package instances

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// gceFamilies have the same memory for each CPU in all the sizes listed. Other sizes need the user's list.
var gceFamilies = []struct {
	name string
	// GiB for each CPU, by class. Zero means that the class is left out.
	highcpu, standard, highmem float64
	cpus                       []int64
	arm                        bool
}{
	{"e2", 1, 4, 8, []int64{2, 4, 8, 16}, false},
	{"e2", 1, 4, 0, []int64{32}, false},
	{"n1", 0, 3.75, 0, []int64{1}, false},
	{"n1", 0.9, 3.75, 6.5, []int64{2, 4, 8, 16, 32, 64, 96}, false},
	{"n2", 1, 4, 8, []int64{2, 4, 8, 16, 32, 48, 64, 80, 96}, false},
	{"n2", 0, 4, 0, []int64{128}, false},
	{"n2d", 1, 4, 8, []int64{2, 4, 8, 16, 32, 48, 64, 80, 96}, false},
	{"n2d", 1, 4, 0, []int64{128, 224}, false},
	{"n4", 2, 4, 8, []int64{2, 4, 8, 16, 32, 48, 64, 80}, false},
	{"c2", 0, 4, 0, []int64{4, 8, 16, 30, 60}, false},
	{"c2d", 2, 4, 8, []int64{2, 4, 8, 16, 32, 56, 112}, false},
	{"c3", 2, 4, 8, []int64{4, 8, 22, 44, 88, 176}, false},
	{"c3d", 0, 4, 8, []int64{4, 8, 16, 30, 60, 90, 180, 360}, false},
	{"c4", 2, 3.75, 7.75, []int64{4, 8, 16, 24, 32, 48, 96, 144, 192, 288}, false},
	{"c4a", 2, 4, 8, []int64{1, 2, 4, 8, 16, 32, 48, 64, 72}, true},
	{"t2a", 0, 4, 0, []int64{1, 2, 4, 8, 16, 32, 48}, true},
	{"t2d", 0, 4, 0, []int64{1, 2, 4, 8, 16, 32, 48, 60}, false},
}

// gceSharedCores show two CPUs and have part of one. The value is their memory in MiB.
var gceSharedCores = map[string]int64{"e2-micro": 1024, "e2-small": 2048, "e2-medium": 4096}

func gceTypes() (types []Type) {
	for name, memory := range gceSharedCores {
		types = append(types, Type{Cloud: GCE, Name: name, CPUs: 2, MemoryMiB: memory})
	}
	for _, family := range gceFamilies {
		for class, perCPU := range map[string]float64{"highcpu": family.highcpu, "standard": family.standard, "highmem": family.highmem} {
			for _, cpus := range family.cpus {
				if name := fmt.Sprintf("%s-%s-%d", family.name, class, cpus); perCPU > 0 {
					types = append(types, Type{Cloud: GCE, Name: name, CPUs: cpus, MemoryMiB: int64(perCPU*float64(cpus)*1024 + 0.5), Arm: family.arm})
				}
			}
		}
	}
	return types
}

var gceCustomName = regexp.MustCompile(`^(?:(?:n1|n2|n2d|n4|n4d|e2)-)?custom-([1-9]\d{0,2}|micro|small|medium)-([1-9]\d{2,6})(?:-ext)?$`)

// gceCustomType is zero unless the name spells out its CPUs and memory.
func gceCustomType(name string) Type {
	parts := gceCustomName.FindStringSubmatch(name)
	if parts == nil {
		return Type{}
	}
	cpus, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil {
		cpus = 2
	}
	memory, _ := strconv.ParseInt(parts[2], 10, 64) // It is seven digits at most.
	return Type{Cloud: GCE, Name: name, CPUs: cpus, MemoryMiB: memory}
}

// azureFamilies are like gceFamilies. Of the feature letters, l halves the memory and p means Arm.
var azureFamilies = []struct {
	series, version, features string
	cpus                      []int64
}{
	{"D", "v3", ",s", []int64{2, 4, 8, 16, 32, 48, 64}},
	{"D", "v4", ",s,d,ds,a,as", []int64{2, 4, 8, 16, 32, 48, 64}},
	{"D", "v5", ",s,d,ds,ls,lds,as,ads", []int64{2, 4, 8, 16, 32, 48, 64, 96}},
	{"D", "v5", "ps,pds,pls,plds", []int64{2, 4, 8, 16, 32, 48}},
	{"D", "v6", "s,ds,ls,lds,as,ads,als,alds,ps,pds,pls,plds", []int64{2, 4, 8, 16, 32, 48, 64, 96}},
	{"D", "v7", "as,ads,als,alds", []int64{2, 4, 8, 16, 32, 48, 64, 96}},
	{"B", "v2", "s,as,ls,als", []int64{2, 4, 8, 16, 32}},
	{"B", "v2", "ps,pls", []int64{2, 4, 8, 16}},
	{"F", "v2", "s", []int64{2, 4, 8, 16, 32, 48, 64, 72}},
	{"E", "v3", ",s", []int64{2, 4, 8, 16, 20, 32, 48}},
	{"E", "v4", ",s,d,ds,a,as", []int64{2, 4, 8, 16, 20, 32, 48}},
	{"E", "v5", ",s,d,ds,as,ads", []int64{2, 4, 8, 16, 20, 32, 48, 64}},
	{"E", "v5", "ps,pds", []int64{2, 4, 8, 16, 20}},
	{"E", "v6", "s,ds,as,ads,ps,pds", []int64{2, 4, 8, 16, 32, 48, 64}},
	{"E", "v7", "as,ads", []int64{2, 4, 8, 16, 32, 48, 64}},
}

// azureSizes have names that follow no rule: CPUs, and GiB of memory.
var azureSizes = []struct {
	names  string
	cpus   int64
	memory float64
}{
	{"B1ls", 1, 0.5}, {"B1s", 1, 1}, {"B1ms", 1, 2}, {"B2s", 2, 4}, {"B2ms", 2, 8}, {"B4ms", 4, 16},
	{"B8ms", 8, 32}, {"B12ms", 12, 48}, {"B16ms", 16, 64}, {"B20ms", 20, 80}, {"B2ts_v2 B2ats_v2", 2, 1},
	{"D1_v2 DS1_v2", 1, 3.5}, {"D2_v2 DS2_v2", 2, 7}, {"D3_v2 DS3_v2", 4, 14}, {"D4_v2 DS4_v2", 8, 28}, {"D5_v2 DS5_v2", 16, 56},
	{"D11_v2 DS11_v2", 2, 14}, {"D12_v2 DS12_v2", 4, 28}, {"D13_v2 DS13_v2", 8, 56}, {"D14_v2 DS14_v2", 16, 112}, {"D15_v2 DS15_v2", 20, 140},
}

var azureMiBPerCPU = map[string]int64{"B": 4096, "D": 4096, "E": 8192, "F": 2048}

func azureTypes() []Type {
	var types []Type
	for _, size := range azureSizes {
		for name := range strings.FieldsSeq(size.names) {
			types = append(types, Type{Cloud: Azure, Name: "Standard_" + name, CPUs: size.cpus, MemoryMiB: int64(size.memory * 1024)})
		}
	}
	for _, family := range azureFamilies {
		for features := range strings.SplitSeq(family.features, ",") {
			perCPU := azureMiBPerCPU[family.series]
			if strings.Contains(features, "l") {
				perCPU /= 2
			}
			for _, cpus := range family.cpus {
				name := fmt.Sprintf("Standard_%s%d%s_%s", family.series, cpus, features, family.version)
				types = append(types, Type{Cloud: Azure, Name: name, CPUs: cpus, MemoryMiB: perCPU * cpus, Arm: strings.Contains(features, "p")})
			}
		}
	}
	return types
}
