package cloudfiles

import (
	"fmt"
	"strings"
)

// openShiftAutoscaler is OpenShift's ClusterAutoscaler, from which an operator makes the autoscaler's flags.
type openShiftAutoscaler struct {
	Metadata struct{ Name string }
	Spec     block[openShiftSpec]
}

type openShiftSpec struct {
	Expanders               []string
	EnforceNodeGroupMinSize string
	ResourceLimits          struct {
		Cores, Memory *bounds
		GPUs          []struct {
			bounds
			Type string
		}
	}
	ScaleDown block[struct {
		Enabled                     bool
		CordonNodeBeforeTerminating string
	}]
}

type bounds struct{ Min, Max number }

func (b bounds) String() string { return fmt.Sprintf("%d:%d", b.Min, b.Max) }

var openShiftFields = &table{
	read:     "expanders enforceNodeGroupMinSize",
	harmless: "logVerbosity maxNodeProvisionTime maxPodGracePeriod",
	flags: map[string]string{
		"balanceSimilarNodeGroups":    "balance-similar-node-groups",
		"balancingIgnoredLabels":      "balancing-ignore-label",
		"ignoreDaemonsetsUtilization": "ignore-daemonsets-utilization",
		"podPriorityThreshold":        "expendable-pods-priority-cutoff",
		"skipNodesWithLocalStorage":   "skip-nodes-with-local-storage",
		"startupTaints":               "startup-taint",
	},
	blocks: map[string]*table{
		"resourceLimits": {read: "cores memory gpus", flags: map[string]string{"maxNodesTotal": "max-nodes-total"}},
		"scaleUp":        {flags: map[string]string{"newPodScaleUpDelay": "new-pod-scale-up-delay"}},
		"scaleDown": {
			read: "enabled cordonNodeBeforeTerminating",
			flags: map[string]string{
				"delayAfterAdd":        "scale-down-delay-after-add",
				"delayAfterDelete":     "scale-down-delay-after-delete",
				"delayAfterFailure":    "scale-down-delay-after-failure",
				"unneededTime":         "scale-down-unneeded-time",
				"utilizationThreshold": "scale-down-utilization-threshold",
			},
		},
	},
}

// openShiftIgnoredLabels are what the operator lets balanced groups differ in, on one platform or another.
var openShiftIgnoredLabels = strings.Fields(`
	topology.ebs.csi.aws.com/zone topology.k8s.aws/zone-id lifecycle k8s.amazonaws.com/eniConfig topology.disk.csi.azure.com/zone
	topology.gke.io/zone ibm-cloud.kubernetes.io/worker-id ibm-cloud.kubernetes.io/vpc-instance-id vpc-block-csi-driver-labels
	nutanix.com/prism-element-name nutanix.com/prism-element-uuid nutanix.com/prism-host-name nutanix.com/prism-host-uuid`)

var openShiftExpanders = strings.NewReplacer("LeastWaste", "least-waste", "Priority", "priority", "Random", "random")

func (a *openShiftAutoscaler) addTo(file *File, _ []byte) {
	if a.Metadata.Name != "default" { // The operator passes over any other.
		return
	}
	spec := a.Spec.value
	own := newAutoscaler(openShiftFields, a.Spec.text, "--cloud-provider=clusterapi", "--max-bulk-soft-taint-count=0")
	for _, label := range openShiftIgnoredLabels {
		own.set("balancing-ignore-label", label)
	}
	own.set("expander", openShiftExpanders.Replace(strings.Join(spec.Expanders, ",")))
	own.set("enforce-node-group-min-size", switches[spec.EnforceNodeGroupMinSize])
	own.set("cordon-node-before-terminating", switches[spec.ScaleDown.value.CordonNodeBeforeTerminating])
	own.set("scale-down-enabled", fmt.Sprint(spec.ScaleDown.value.Enabled || !spec.ScaleDown.given))

	own.Unsets = append(own.Unsets, "expander", "enforce-node-group-min-size", "cores-total", "memory-total", "gpu-total")
	limits := spec.ResourceLimits
	if limits.Cores != nil {
		own.set("cores-total", limits.Cores.String())
	}
	if limits.Memory != nil {
		own.set("memory-total", limits.Memory.String())
	}
	for _, gpus := range limits.GPUs {
		own.set("gpu-total", gpus.Type+":"+gpus.String())
	}
	file.Autoscaler = own
}

var switches = map[string]string{"Enabled": "true", "Disabled": "false"}
