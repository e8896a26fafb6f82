package cloudfiles

import (
	"cmp"
	"path"
)

// The names of what adds nodes beside the autoscaler.
const (
	Karpenter        = "Karpenter"
	AutoMode         = "EKS Auto Mode"
	Fargate          = "Fargate"
	AutoProvisioning = "GKE's node auto-provisioning"
)

// Provisioner is one of those. Without Selectors it may serve any pod.
type Provisioner struct {
	Name      string     `json:"name"`
	Selectors []Selector `json:"selectors,omitempty"`
}

// Selector is that of a Fargate profile. Each of its texts may have the wildcards * and ?.
type Selector struct {
	Namespace string            `json:"namespace"`
	Labels    map[string]string `json:"labels,omitempty"`
}

func (f *File) addProvisioner(name string, enabled bool) {
	if enabled {
		f.Provisioners = append(f.Provisioners, Provisioner{Name: name})
	}
}

// describedFargateProfile is aws eks describe-fargate-profile.
type describedFargateProfile struct{ FargateProfile fargateProfile }

func (d *describedFargateProfile) addTo(file *File, text []byte) { d.FargateProfile.addTo(file, text) }

// fargateProfile is also eksctl's, and Terraform's aws_eks_fargate_profile.
type fargateProfile struct {
	Selectors, Selector []struct {
		Namespace string
		Labels    scalars
	}
}

func (p *fargateProfile) addTo(file *File, _ []byte) {
	profile := Provisioner{Name: Fargate}
	for _, selector := range either(p.Selectors, p.Selector) {
		namespace := cmp.Or(selector.Namespace, "*") // A plan may not know it yet.
		profile.Selectors = append(profile.Selectors, Selector{namespace, selector.Labels.texts()})
	}
	file.Provisioners = append(file.Provisioners, profile)
}

// describedCluster is aws eks describe-cluster.
type describedCluster struct{ Cluster eksCluster }

func (d *describedCluster) addTo(file *File, text []byte) { d.Cluster.addTo(file, text) }

// eksCluster is also Terraform's aws_eks_cluster.
type eksCluster struct{ ComputeConfig block[switched] }

type switched struct{ Enabled bool }

func (c *eksCluster) addTo(file *File, _ []byte) {
	file.addProvisioner(AutoMode, c.ComputeConfig.value.Enabled)
}

// helmRelease is Terraform's helm_release.
type helmRelease struct{ Chart string }

func (r *helmRelease) addTo(file *File, _ []byte) {
	file.addProvisioner(Karpenter, path.Base(r.Chart) == "karpenter")
}
