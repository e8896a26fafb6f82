package flags

import (
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// unsimulated are the autoscaler's flags that bear on a scale-up, each with the value at which it does not.
var unsimulated = map[string]string{
	"async-node-groups":             "false",
	"enable-graceful-degradation":   "false",
	"enable-proactive-scaleup":      "false",
	"estimator":                     "binpacking",
	"fastpath-binpacking-enabled":   "false",
	"feature-gates":                 "",
	"node-autoprovisioning-enabled": "false",
}

// Flags with these prefixes, and those in harmless, have no bearing on what the autoscaler decides.
var harmlessPrefixes = []string{
	"leader-elect", "log", "kube", "aws-", "gce-", "azure-", "cloud-", "clusterapi-", "grpc-",
	"force-delete-", "provisioning-request-", "check-capacity-",
}

var harmless = strings.Fields(`
	v vmodule stderrthreshold alsologtostderr add-dir-header one-output address cluster-name skip-headers skip-log-headers regional user-agent profiling
	frequent-loops-enabled write-status-configmap status-config-map-name record-duplicated-events
	emit-per-nodegroup-metrics debugging-snapshot-enabled node-info-cache-expire-time parallel-scale-up predicate-parallelism
	cluster-snapshot-parallelism scheduler-verbosity bypassed-scheduler-names enable-inter-pod-affinity-hostname-fast-path
	max-node-provision-time max-inactivity max-failing-time max-startup-time max-binpacking-time max-nodegroup-binpacking-duration
	initial-node-group-backoff-duration max-node-group-backoff-duration node-group-backoff-reset-timeout pod-injection-limit
	salvo-scale-up-budget pending-pods-batching-timeout bulk-mig-instances-listing-enabled max-autoprovisioned-node-group-count
	node-removal-latency-tracking-enabled max-node-skip-eval-time-tracker-enabled`)

// diagnoseUnknownFlag is empty for a flag that cannot change the answer.
func diagnoseUnknownFlag(name, value string) diag.List {
	if enabled, err := strconv.ParseBool(value); err == nil {
		value = strconv.FormatBool(enabled)
	}
	neutral, matters := unsimulated[name]
	switch {
	case matters && value != neutral:
		list := diag.List{diag.AutoscalerDiffers.New(diag.Flag(name), "--%s can change a scale-up and is not simulated", name)}
		if name == "node-autoprovisioning-enabled" {
			list.Add(diag.OtherProvisioner.New(diag.Flag(name), "node auto-provisioning may make a group for pods that fit none, and is not simulated"))
		}
		return list
	case matters, slices.Contains(harmless, name),
		slices.ContainsFunc(harmlessPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		return nil
	}
	return diag.List{diag.AutoscalerDiffers.New(diag.Flag(name), "--%s is not a flag that we know, and is ignored", name)}
}
