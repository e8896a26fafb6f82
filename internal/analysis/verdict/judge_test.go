package verdict_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

type wholeCase struct{ dump, change, want string }

func checkWhole(t *testing.T, cases map[string]wholeCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			status, err := verdict.Of(t.Context(), simulate(t, c.dump, c.change), verdict.Gates{})
			require.NoError(t, err)
			assert.Equal(t, c.want, brief(status))
		})
	}
}

var (
	small     = deployment("api", 1, "1", "")
	needsNode = deployment("api", 1, "4", "")
	tooLarge  = deployment("api", 1, "9", "")
	karpenter = in.Node("k1", "none, karpenter.sh/nodepool: default", "uid: k1", "taints: [{key: k, effect: NoSchedule}]", "")
)

func TestPodsThatNothingWillRun(t *testing.T) {
	starting := func(since string) string {
		pod := in.Pod("slow", "1", "uid: s, creationTimestamp: '2026-01-01T00:00:00Z'", "nodeName: n1")
		status := "status: {phase: Pending, conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: '2026-01-01T" + since + ":00Z'}]}"
		return join(in.Args("--now=2026-01-01T01:00:00Z"), strings.TrimSuffix(pod, "}")+", "+status+"}")
	}
	volcano := deployment("api", 1, "1", "schedulerName: volcano")
	down := in.Node("n3", "none", "uid: n3", "", "conditions: [{type: Ready, status: Unknown}]")
	tainted := in.Node("n3", "none", "uid: n3", "taints: [{key: k, effect: NoExecute}]", "")
	checkWhole(t, map[string]wholeCase{
		"all fit":                           {cluster(2), small, "Pass"},
		"the group is full":                 {cluster(2), needsNode, "Fail Unschedulable(api)"},
		"an expendable pod":                 {cluster(9), deployment("api", 1, "4", "priority: -20"), "Fail NoRoom(api)"},
		"a gated pod":                       {cluster(2), deployment("api", 1, "4", "schedulingGates: [{name: g}]"), "Pass"},
		"a rollout that waits at a gate":    {cluster(2), deployment("web", 2, "1", "schedulingGates: [{name: g}]"), "Pass"},
		"bound long ago, and not started":   {cluster(2, starting("00:30")), "", "Fail NotStarted(slow)"},
		"made long ago, and only now bound": {cluster(2, starting("00:59")), "", "Pass"},
		"on a node that is down":            {cluster(2, down, running("api", "1", "", "n3")), "", "Pass"},
		"on a node that evicts it":          {cluster(2, tainted, running("api", "4", "", "n3")), "", "Fail Unschedulable(api)"},
		"on a node whose taint it bears":    {cluster(2, tainted, running("api", "1", "tolerations: [{operator: Exists}]", "n3")), "", "Pass"},
		"a scheduler that is not there":     {cluster(2), volcano, "Fail NoScheduler(api)"},
		"a scheduler that runs":             {cluster(2, running("volcano-scheduler", "1", "", "n1")), volcano, "Unknown OtherScheduler(api)"},
		"a scheduler, and no dump to tell":  {in.Group("g", "4", "maxSize: 9"), volcano, "Unknown OtherScheduler(api)"},
		"another scheduler's own backlog":   {cluster(2, running("api", "4", "schedulerName: volcano", "n1", "")), "", "Pass"},
		"a profile of kube-scheduler":       {cluster(2), deployment("api", 1, "1", "schedulerName: gke.io/optimize-utilization-scheduler"), "Pass"},
		"outside a LimitRange": {
			cluster(9, dumped(object("v1", "LimitRange", "l", "spec: {limits: [{type: Container, max: {cpu: 2}}]}"))), needsNode, "Fail NotCreated(api)",
		},
	})
}

func TestReferences(t *testing.T) {
	class := func(name string) string { return object("scheduling.k8s.io/v1", "PriorityClass", name, "value: 1") }
	urgent := deployment("api", 1, "1", "priorityClassName: urgent")
	const volume = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"
	claim := func(name, spec string) string { return object("v1", "PersistentVolumeClaim", name, "spec: {"+spec+"}") }
	storageClass := dumped(object("storage.k8s.io/v1", "StorageClass", "ssd", "provisioner: p, volumeBindingMode: WaitForFirstConsumer"))
	mounting := deployment("api", 1, "1", volume)
	avoiding := deployment("api", 1, "1", `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
	  [{topologyKey: kubernetes.io/hostname, labelSelector: {}, namespaceSelector: {matchLabels: {tier: front}}}]}}`)
	shared := join(dumped(claim("data", "accessModes: [ReadWriteOnce], storageClassName: ssd")), storageClass, running("api", "1", volume, "n1"))
	checkWhole(t, map[string]wholeCase{
		"a class that is there":            {cluster(2, dumped(class("urgent"))), urgent, "Pass"},
		"a class that comes with the pod":  {cluster(2), join(class("urgent"), urgent), "Pass"},
		"a class that pods show":           {cluster(2, running("db", "1", "priorityClassName: urgent, priority: 1", "n1")), urgent, "Pass"},
		"a class that every cluster has":   {cluster(2, dumped(class("low"))), deployment("api", 1, "1", "priorityClassName: system-node-critical"), "Pass"},
		"a class that the dump lacks":      {cluster(2, dumped(class("low"))), urgent, "Fail NotCreated(api)"},
		"only a manifest has a class":      {cluster(2), join(class("low"), urgent), "Unknown KindNotDumped(api)"},
		"a claim that the dump lacks":      {cluster(2, dumped(claim("other", ""))), mounting, "Fail Unschedulable(api)"},
		"a dump without claims":            {cluster(2), mounting, "Unknown KindNotDumped(api) KindNotDumped(api)"},
		"too large, whatever its claim":    {cluster(9), deployment("api", 1, "9", volume), "Fail Unschedulable(api) KindNotDumped(api)"},
		"a StorageClass that is there":     {cluster(2, storageClass), join(claim("data", "storageClassName: ssd"), mounting), "Pass"},
		"a StorageClass that it lacks":     {cluster(2, storageClass), join(claim("data", "storageClassName: hdd"), mounting), "Fail Unschedulable(api)"},
		"a dump without StorageClasses":    {cluster(2), join(claim("data", "storageClassName: ssd"), mounting), "Unknown KindNotDumped(api) KindNotDumped(api)"},
		"a dump without Namespaces":        {cluster(2), avoiding, "Unknown NamespacesNotDumped(api)"},
		"a dump with them":                 {cluster(2, dumped(object("v1", "Namespace", "default", ""))), avoiding, "Pass"},
		"a surge on a ReadWriteOnce claim": {cluster(2, shared), bumped(mounting), "Fail RolloutStuck(api) NotStarted(api) PodsMayNotStart(api)"},
		"the same, recreated":              {cluster(2, shared), with("strategy: {type: Recreate}", bumped(mounting)), "Pass"},
	})
}

func TestTemplatesThatMakeNoPodToday(t *testing.T) {
	parked := deployment("api", 0, "9", "")
	hpa := object("autoscaling/v2", "HorizontalPodAutoscaler", "api", "spec: {scaleTargetRef: {kind: Deployment, name: api}, maxReplicas: 5}")
	quota := dumped(object("v1", "ResourceQuota", "q", "spec: {hard: {requests.cpu: 3}}"))
	agent := in.Pod("agent", "1", "uid: a, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: a, controller: true}]", "nodeName: n1")
	checkWhole(t, map[string]wholeCase{
		"it fits once others make room":     {cluster(2), cronJob("4", ""), "Pass"},
		"it fits no node":                   {cluster(9), cronJob("5", ""), "Fail TemplateCannotRun(nightly)"},
		"it fits an empty group":            {cluster(2, in.Group("large", "8", "maxSize: 1")), cronJob("5", ""), "Pass"},
		"it fits a group that may not grow": {cluster(2, in.Group("large", "8", "maxSize: 0")), cronJob("5", ""), "Fail TemplateCannotRun(nightly)"},
		"a DaemonSet stays in its way":      {cluster(2, agent), cronJob("4", "nodeSelector: {kubernetes.io/hostname: n1}"), "Fail TemplateCannotRun(nightly)"},
		"a quota is below one pod":          {cluster(9, quota), cronJob("4", ""), "Fail TemplateCannotRun(nightly)"},
		"Karpenter may serve it":            {cluster(9, karpenter), cronJob("5", ""), "Unknown OtherProvisioner(nightly)"},
		"it is the dump's":                  {cluster(9, dumped(cronJob("5", ""))), small, "Pass"},
		"scaled to 0 by hand":               {cluster(9), parked, "Pass"},
		"scaled to 0 under an HPA":          {cluster(9), join(parked, hpa), "Fail TemplateCannotRun(api)"},
		"paused":                            {cluster(9), with("paused: true", tooLarge), "Fail TemplateCannotRun(api)"},
	})
}

func TestDoubtsCountOnlyWhereTheAnswerRestsOnThem(t *testing.T) {
	pool := func(labels1, labels2 string) string {
		return join(in.Args("--node-group-label=pool"), node("n1", labels1), node("n2", labels2), running("web", "1", "", "n1", "n2"))
	}
	differing := func(labels1, labels2 string) string {
		return join(in.Group("g", "4", "maxSize: 9"), pool(labels1, labels2))
	}
	onSSD := deployment("api", 1, "4", "nodeSelector: {disk: ssd}")
	blank := object("scaleupsim/v1", "NodeGroup", "blank", "spec: {maxSize: 5}")
	unsimulated := in.Args("--enable-proactive-scaleup")
	checkWhole(t, map[string]wholeCase{
		"an unknown maximum, and no growth":    {pool("", ""), small, "Pass"},
		"an unknown maximum, and growth":       {pool("", ""), needsNode, "Unknown UnknownMaximum(g)"},
		"an unsimulated flag, and no growth":   {cluster(9, unsimulated), small, "Pass"},
		"an unsimulated flag, and growth":      {cluster(9, unsimulated), needsNode, "Unknown AutoscalerDiffers(--enable-proactive-scaleup)"},
		"members that differ in vain":          {differing("disk: ssd", ""), needsNode, "Pass"},
		"only the copied member holds the pod": {differing("disk: ssd", ""), onSSD, "Unknown MembersDiffer(api)"},
		"only another member holds it":         {differing("", "disk: ssd"), onSSD, "Unknown OtherMemberHolds(api)"},
		"Karpenter, and all pods run":          {cluster(9, karpenter), needsNode, "Pass"},
		"Karpenter, and a stuck rollout":       {cluster(9, karpenter), deployment("web", 2, "9", ""), "Unknown OtherProvisioner(web)"},
		"a group without a template, unneeded": {cluster(9, blank), needsNode, "Pass"},
		"a group without a template, needed":   {cluster(9, blank), tooLarge, "Unknown NoTemplate(api)"},
		"a mistyped field":                     {cluster(2), deployment("api", 1, "1", "nodeSelecter: {a: b}"), "Unknown InvalidManifest(api)"},
	})
}

func TestKinds(t *testing.T) {
	release := func(replicas string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "spec: {values: {replicas: "+replicas+"}}")
	}
	declared := object("scaleupsim/v1", "WorkloadKind", "helmreleases", "spec: {group: helm.toolkit.fluxcd.io, kind: HelmRelease, podSets: []}")
	checkWhole(t, map[string]wholeCase{
		"unknown, from the dump":      {cluster(2, dumped(release("2"))), small, "Pass"},
		"unknown, and restated":       {cluster(2, dumped(release("2"))), release("2"), "Pass"},
		"unknown, and altered":        {cluster(2, dumped(release("2"))), release("3"), "Unknown UnknownKind(shop)"},
		"unknown, edited with a UID":  {cluster(2, dumped(release("2"))), dumped(release("3")), "Unknown UnknownKind(shop)"},
		"unknown, and new":            {cluster(2), release("2"), "Unknown UnknownKind(shop)"},
		"declared harmless":           {cluster(2, declared), release("2"), "Pass"},
		"harmless, with a template":   {cluster(2), object("external-secrets.io/v1", "ExternalSecret", "s", "spec: {"+template("s", "9", "")+"}"), "Pass"},
		"built in, and not simulated": {cluster(2), object("v1", "ReplicationController", "old", "spec: {}"), "Unknown UnknownKind(old)"},
		"some tool's configuration":   {cluster(2), "{apiVersion: skaffold/v4, kind: Config}", "Pass"},
		"a failure beside it":         {cluster(2), join(release("2"), tooLarge), "Fail Unschedulable(api) UnknownKind(shop)"},
	})
}
