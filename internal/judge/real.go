//go:build live

package judge

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/scaleupsim/scaleupsim/internal/testcontrolplane"
)

// realCluster is a control plane with a stand-in kubelet.
type realCluster struct {
	t      *testing.T
	plane  *testcontrolplane.ControlPlane
	client kubernetes.Interface
	watch  *watch
}

// componentRole lets the scheduler and the controllers write all but Events, which would double the API server's work.
const componentRole = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: components}
rules:
- {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}
- {apiGroups: [apps, batch, policy], resources: ["*"], verbs: ["*"]}
- {apiGroups: [""], resources: [pods, pods/binding, pods/status, resourcequotas/status], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: components}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: components}
subjects: [{kind: User, name: guest}]
`

// someRuntimeClass shows in each dump that the kind was listed, so that a missing class is a failure and no doubt.
const someRuntimeClass = `---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
`

// schedulerConfig takes the path of a kubeconfig. The back-off is the shortest there is, and less than lastQuiet.
const schedulerConfig = `
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: false}
podInitialBackoffSeconds: 1
podMaxBackoffSeconds: 1
parallelism: 1
clientConnection:
  qps: 5000
  burst: 5000
  kubeconfig: `

func startRealCluster(t *testing.T) *realCluster {
	t.Setenv("GOGC", "400") // The servers are short of processor time, not of memory.
	plane := testcontrolplane.Start(t, "--enable-priority-and-fairness=false")
	plane.Kubectl(t, componentRole+someRuntimeClass, "create", "-f", "-")

	config := filepath.Join(t.TempDir(), "scheduler.yaml")
	require.NoError(t, os.WriteFile(config, []byte(schedulerConfig+plane.Guest), 0o600))
	testcontrolplane.StartScheduler(t, plane.Guest, "--config", config)
	testcontrolplane.StartControllers(t, plane.Guest, "--kube-api-qps=5000", "--kube-api-burst=5000",
		"--controllers=deployment,replicaset,statefulset,daemonset,job,disruption,resourcequota,garbagecollector")

	connection, err := clientcmd.BuildConfigFromFlags("", plane.Admin)
	require.NoError(t, err)
	connection.QPS = -1
	connection.WarningHandler = rest.NoWarnings{}
	connection.ContentType = runtime.ContentTypeProtobuf
	client, err := kubernetes.NewForConfig(connection)
	require.NoError(t, err)

	r := &realCluster{t: t, plane: plane, client: client, watch: startWatch(t, client)}
	startKubelet(t, client, r.watch.pods)
	return r
}

// run takes the cases through each step together, so that they share each run of kubectl and each wait for rest.
func (r *realCluster) run(cases []*Case) []*Record {
	r.plane.Kubectl(r.t, joined(gather(cases, func(c *Case) []Manifest { return c.Infrastructure })), "create", "--validate=false", "-f", "-")
	require.Empty(r.t, r.applyInOrder(cases, func(c *Case) []Manifest { return c.Before }), "the clusters must be valid")
	r.settle(cases, nil)
	r.edit(cases)
	r.settle(cases, nil)

	var records []*Record
	dumps := map[*Case]objects{}
	for _, c := range cases {
		dumps[c] = r.watch.objectsOf(c)
		records = append(records, &Record{Case: c, Dump: dumps[c].dump(), Start: observe(dumps[c], dumps[c], "")})
	}

	r.delete(gather(cases, func(c *Case) []Manifest { return c.Deleted }))
	refused := r.applyInOrder(cases, func(c *Case) []Manifest { return c.Applied })
	drains := r.cordon(cases)
	r.settle(cases, drains)

	for _, record := range records {
		record.End = r.outcome(record.Case, dumps[record.Case], refused, drains)
		r.clear(record)
	}
	return records
}

func gather(cases []*Case, part func(*Case) []Manifest) []Manifest {
	var all []Manifest
	for _, c := range cases {
		all = append(all, part(c)...)
	}
	return all
}

// applyInOrder lets quotas and deletions take effect before the workloads come, which would otherwise be a race.
func (r *realCluster) applyInOrder(cases []*Case, part func(*Case) []Manifest) (refused map[string]string) {
	manifests := gather(cases, part)
	refused = map[string]string{}
	r.apply(slices.DeleteFunc(slices.Clone(manifests), Manifest.isWorkload), refused)
	r.settle(cases, nil)
	r.apply(slices.DeleteFunc(manifests, func(m Manifest) bool { return !m.isWorkload() }), refused)
	return refused
}

func (r *realCluster) edit(cases []*Case) {
	for _, c := range cases {
		for _, edit := range c.Edits {
			r.patch(edit)
		}
	}
}

func (r *realCluster) patch(edit Edit) {
	request := r.client.CoreV1().RESTClient().Patch(types.StrategicMergePatchType).AbsPath(edit.Path).Body([]byte(edit.Patch))
	require.NoError(r.t, request.Do(r.t.Context()).Error(), edit.Path)
}

func (r *realCluster) outcome(c *Case, dumped objects, refused map[string]string, drains drains) Outcome {
	// The simulator removes a node once it is drained, and its DaemonSet pods with it.
	removed := ""
	if len(drains[c]) == 0 {
		removed = c.Drain
	}
	outcome := observe(dumped, r.watch.objectsOf(c), removed)
	outcome.NotEvicted = len(drains[c])
	for _, m := range c.Applied {
		if reason, is := refused[m.Name]; is {
			outcome.Refused[m.Name] = reason
		}
	}
	return outcome
}

// clear removes what would slow later cases down: nodes, DaemonSets, and workloads that go on trying. The rest costs less to leave.
func (r *realCluster) clear(record *Record) {
	for _, object := range r.watch.objectsOf(record.Case) {
		kind := kindOf(object)
		workload := record.End.Workloads[object.GetName()]
		if kind == "Node" || kind == "DaemonSet" || workload != nil && workload.troubled() {
			request := r.client.CoreV1().RESTClient().Delete().AbsPath(pathOf(object)).Param("propagationPolicy", string(metav1.DeletePropagationBackground))
			require.NoError(r.t, request.Do(r.t.Context()).Error())
		}
	}
}
