package releases

import "slices"

// Provider is what a --cloud-provider changes in a decision.
type Provider struct {
	// GPULabels name the type of a node's GPUs. A provider reads one, or none.
	GPULabels []string
	// DriverLabel is "true" on a node whose GPUs are devices to claim, and not an extended resource.
	DriverLabel string
	// Groups may differ in IgnoredLabels and still be balanced. Those that agree in one of PoolLabels always are.
	IgnoredLabels, PoolLabels []string
	// FillsCopies gives a copied node the resources that only its group's declared template has.
	FillsCopies bool
	// Known is false if we cannot tell the provider, and then the common GPU labels all count.
	Known bool
}

// GPUType reads a node's labels.
func (p *Provider) GPUType(labels map[string]string) (gpuType string, found bool) {
	for _, label := range p.GPULabels {
		gpuType, found = labels[label]
		if found {
			break
		}
	}
	return gpuType, found
}

const (
	awsGPULabel   = "k8s.amazonaws.com/accelerator"
	gkeGPULabel   = "cloud.google.com/gke-accelerator"
	plainGPULabel = "accelerator"
)

var providers = map[string]Provider{
	"aws": {GPULabels: []string{awsGPULabel}, FillsCopies: true, IgnoredLabels: []string{
		"alpha.eksctl.io/instance-id", "alpha.eksctl.io/nodegroup-name", "eks.amazonaws.com/nodegroup",
		"k8s.amazonaws.com/eniConfig", "lifecycle", "topology.ebs.csi.aws.com/zone", "topology.k8s.aws/zone-id",
	}},
	"gce": {GPULabels: []string{gkeGPULabel}, DriverLabel: "cloud.google.com/gke-gpu-dra-driver", IgnoredLabels: []string{"topology.gke.io/zone"}},
	"azure": {GPULabels: []string{"kubernetes.azure.com/accelerator"}, PoolLabels: []string{"kubernetes.azure.com/agentpool", "agentpool"}, IgnoredLabels: []string{
		"agentpool", "aksEngineVersion", "creationSource", "kubernetes.azure.com/agentpool", "kubernetes.azure.com/consolidated-additional-properties",
		"kubernetes.azure.com/node-image-version", "poolName", "resourceNameSuffix", "topology.disk.csi.azure.com/zone",
	}},
	"alicloud":      {GPULabels: []string{"aliyun.accelerator/nvidia_name"}},
	"baiducloud":    {GPULabels: []string{"baidu/nvidia_name"}},
	"bizflycloud":   {GPULabels: []string{"bke.bizflycloud.vn/gpu-node"}},
	"brightbox":     {GPULabels: []string{"cloud.brightbox.com/gpu-node"}},
	"cherryservers": {GPULabels: []string{"cherryservers.com/gpu"}},
	"civo":          {GPULabels: []string{"civo.com/gpu-node"}},
	"cloudstack":    {GPULabels: []string{plainGPULabel}},
	"clusterapi":    {GPULabels: []string{"cluster-api/accelerator"}},
	"digitalocean":  {GPULabels: []string{"cloud.digitalocean.com/gpu-node"}},
	"equinixmetal":  {GPULabels: []string{gkeGPULabel}},
	"hetzner":       {GPULabels: []string{"hcloud/gpu-node"}},
	"huaweicloud":   {GPULabels: []string{gkeGPULabel}},
	"magnum":        {GPULabels: []string{"magnum.openstack.org/gpu"}},
	"ovhcloud":      {GPULabels: []string{"node.kubernetes.ovhcloud.com/gpu"}},
	"packet":        {GPULabels: []string{gkeGPULabel}},
	"scaleway":      {GPULabels: []string{"k8s.scw.cloud/gpu"}},
	"tencentcloud":  {GPULabels: []string{"cloud.tencent.com/tke-accelerator"}},

	"coreweave": {}, "exoscale": {}, "ionoscloud": {}, "kamatera": {}, "linode": {}, "oci": {}, "rancher": {}, "utho": {}, "volcengine": {}, "vultr": {},
}

// olderProviders has what a provider did before a feature.
var olderProviders = []struct {
	name   string
	before Feature
	change func(*Provider)
}{
	{"azure", AzurePrefixedGPULabel, func(p *Provider) { p.GPULabels = []string{plainGPULabel} }},
	{"scaleway", ScalewayShortGPULabel, func(p *Provider) { p.GPULabels = []string{"k8s.scaleway.com/gpu"} }},
	{"gce", GKEDriverLabel, func(p *Provider) { p.DriverLabel = "" }},
	{"aws", AWSBalancesAcrossZoneIDs, func(p *Provider) {
		p.IgnoredLabels = slices.DeleteFunc(slices.Clone(p.IgnoredLabels), func(label string) bool { return label == "topology.k8s.aws/zone-id" })
	}},
}

// Provider is the named one as it is in this release.
func (r Release) Provider(name string) Provider {
	provider, known := providers[name]
	provider.Known = known
	if !known {
		provider.GPULabels = []string{awsGPULabel, gkeGPULabel, plainGPULabel}
	}
	for _, older := range olderProviders {
		if older.name == name && !r.Has(older.before) {
			older.change(&provider)
		}
	}
	return provider
}
