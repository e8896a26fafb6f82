package scaledown_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

const now = "--now=2026-01-01T12:00:00Z"

// review has, by node, why it is not unneeded or cannot go. The node "roomy" is in no group, and takes any pod.
func review(t *testing.T, args string, documents ...string) map[string]string {
	t.Helper()
	prepared := in.Prepare(t, append([]string{in.Args(now + ", " + args), in.Nodes("none", "roomy")}, documents...)...)
	review, err := timeline.ReviewNodes(t.Context(), prepared.Input, prepared.Setup(), prepared.Options)
	require.NoError(t, err)
	require.Empty(t, review.Unknown)
	reasons := map[string]string{}
	for _, j := range review.Nodes {
		reasons[j.Node.Name] = cmp.Or(string(j.Blocking), string(j.Reason), string(j.HeldBy), "goes")
	}
	delete(reasons, "roomy")
	return reasons
}

func group(spec string) string { return in.Group("g", "4", "maxSize: 9, "+spec) }

func annotated(key, value string) string {
	return fmt.Sprintf("annotations: {cluster-autoscaler.kubernetes.io/%s: '%s'}", key, value)
}

func TestWhichPodKeepsItsNode(t *testing.T) {
	const scratch = "volumes: [{name: tmp, emptyDir: {}}]"
	web := func(metadata, spec string) string { return in.Running("web", "1", metadata, spec, "n1") }
	ownedBy := func(apiVersion, kind, metadata string) string {
		owner := fmt.Sprintf("uid: p, ownerReferences: [{apiVersion: %s, kind: %s, name: gone, uid: gone, controller: true}], ", apiVersion, kind)
		return in.Pod("p", "1", owner+metadata, "nodeName: n1") + "\n---\n" + in.Running("other", "1", "", "", "roomy")
	}
	system := func(created, spec string) string {
		text := in.Running("web", "1", "creationTimestamp: '"+created+"'", spec, "n1")
		return strings.ReplaceAll(text, "metadata: {name: web", "metadata: {namespace: kube-system, name: web")
	}
	for name, c := range map[string]struct{ args, objects, want string }{
		"a replica":                     {"", web("", ""), "goes"},
		"a bare pod":                    {"", in.Pod("p", "1", "", "nodeName: n1"), "NotReplicated"},
		"one marked as safe":            {"", in.Pod("p", "1", annotated("safe-to-evict", "true"), "nodeName: n1"), "goes"},
		"an expendable one":             {"", in.Pod("p", "4", "", "nodeName: n1, priority: -11"), "goes"},
		"one that was just deleted":     {"", in.Pod("p", "1", "deletionTimestamp: '2026-01-01T11:59:00Z'", "nodeName: n1"), "NotReplicated"},
		"one deleted a second earlier":  {"", in.Pod("p", "4", "deletionTimestamp: '2026-01-01T11:58:59Z'", "nodeName: n1"), "goes"},
		"an orphan":                     {"", ownedBy("apps/v1", "ReplicaSet", ""), "ControllerNotFound"},
		"an orphan that is a daemon":    {"", ownedBy("apps/v1", "ReplicaSet", annotated("daemonset-pod", "true")), "goes"},
		"an operator's":                 {"", ownedBy("example.com/v1", "Database", ""), "NotReplicated"},
		"an operator's, by the flag":    {"--skip-nodes-with-custom-controller-pods=false", ownedBy("example.com/v1", "Database", ""), "goes"},
		"another group's StatefulSet's": {"", ownedBy("apps.kruise.io/v1beta1", "StatefulSet", ""), "goes"},
		"too few replicas":              {"--min-replica-count=2", web("", ""), "MinReplicasReached"},
		"marked as unsafe":              {"", web(annotated("safe-to-evict", "false"), ""), "NotSafeToEvictAnnotation"},
		"to finish first":               {"", web(annotated("safe-to-evict", "on-completion"), ""), "BlockedByOnCompletionPod"},
		"that, before 1.36":             {"--autoscaler-version=1.35", web(annotated("safe-to-evict", "on-completion"), ""), "goes"},
		"an emptyDir":                   {"", web("", scratch), "LocalStorageRequested"},
		"an emptyDir listed as safe":    {"", web(annotated("safe-to-evict-local-volumes", "a,tmp"), scratch), "goes"},
		"a young system pod":            {"", system("2026-01-01T11:00:00Z", ""), "UnmovableKubeSystemPod"},
		"an old one, with an emptyDir":  {"", system("2026-01-01T10:59:59Z", scratch), "goes"},
		"an old one, before 1.33":       {"--autoscaler-version=1.32", system("2026-01-01T10:59:59Z", ""), "UnmovableKubeSystemPod"},
		"a budget that is counted":      {"", web("", "") + "\n---\n" + in.Budget("b", "web", "minAvailable: 1"), "NotEnoughPdb"},
		"a budget that is stated": {
			"", web("", "") + "\n---\n" + strings.TrimSuffix(in.Budget("b", "web", "maxUnavailable: 1"), "}") + ", status: {expectedPods: 1}}", "NotEnoughPdb",
		},
		"one that fits nowhere else": {"", web("", "nodeSelector: {pool: g}"), "NoPlaceToMovePods"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, review(t, c.args, group(""), in.Nodes("g", "n1"), c.objects)["n1"])
		})
	}
}

func TestWhichThresholdHolds(t *testing.T) {
	for name, c := range map[string]struct{ args, spec, cpu, want string }{
		"exactly half":              {"", "", "2", "goes"},
		"exactly half, before 1.32": {"--autoscaler-version=1.31", "", "2", "NotUnderutilized"},
		"just over half":            {"", "", "2001m", "NotUnderutilized"},
		"the flag's":                {"--scale-down-utilization-threshold=0.8", "", "3", "goes"},
		"the group's own":           {"--scale-down-utilization-threshold=0.8", "scaleDown: {utilizationThreshold: 0.2}", "1", "NotUnderutilized"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, review(t, c.args, group(c.spec), in.Nodes("g", "n1"), in.Running("web", c.cpu, "", "", "n1"))["n1"])
		})
	}
}

func TestTheLastNodeOfAZoneByRelease(t *testing.T) {
	spread := func(policy string) string {
		return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: pool, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, " +
			"nodeTaintsPolicy: " + policy + "}]"
	}
	for name, c := range map[string]struct{ release, policy, want string }{
		"it remains a domain":         {"1.36", "Ignore", "NoPlaceToMovePods"},
		"unless its taint is heeded":  {"1.36", "Honor", "goes"},
		"it leaves first":             {"1.32", "Ignore", "goes"},
		"it stays, and has no taint ": {"1.31", "Honor", "NoPlaceToMovePods"},
	} {
		t.Run(name, func(t *testing.T) {
			web := in.Running("web", "1", "", spread(c.policy), "n1", "roomy")
			assert.Equal(t, c.want, review(t, "--autoscaler-version="+c.release, group(""), in.Nodes("g", "n1"), web)["n1"])
		})
	}
}

func TestWhichUnneededNodesCanGo(t *testing.T) {
	for name, c := range map[string]struct {
		args, spec, pods string
		want             [3]string
	}{
		"all":                    {"", "", "", [3]string{"goes", "goes", "goes"}},
		"down to the minimum":    {"", "minSize: 2", "", [3]string{"goes", "NodeGroupMinSizeReached", "NodeGroupMinSizeReached"}},
		"the empty ones first":   {"", "minSize: 1", in.Running("web", "1", "", "", "a"), [3]string{"NodeGroupMinSizeReached", "goes", "goes"}},
		"down to the cores":      {"'--cores-total=9:99'", "", "", [3]string{"goes", "MinimalResourceLimitExceeded", "MinimalResourceLimitExceeded"}},
		"a whole zero-or-max":    {"", "zeroOrMax: true", "", [3]string{"goes", "goes", "goes"}},
		"no part of one":         {"", "zeroOrMax: true", in.Running("web", "3", "", "", "a"), [3]string{"NotUnderutilized", "AtomicScaleDownFailed", "AtomicScaleDownFailed"}},
		"none with the flag off": {"--scale-down-enabled=false", "", "", [3]string{"NotUnneededOtherReason", "NotUnneededOtherReason", "NotUnneededOtherReason"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := review(t, c.args, group(c.spec), in.Nodes("g", "a", "b", "c"), c.pods)
			assert.Equal(t, c.want, [3]string{got["a"], got["b"], got["c"]})
		})
	}
}
