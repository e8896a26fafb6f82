package objects_test

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

var servedPod = strings.ReplaceAll(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web-1", "uid": "u", "resourceVersion" : "7",
"managedFields": [{"manager": "kubelet", "time": "2026-01-05T10:00:04Z", "fieldsV1": {"f:podIPs": {"k:{\"ip\":\"192.0.2.1\"}": {".": {}}, "k:{\"ip\":\"192.0.2.3\"}": {}},
"f:volumes": {"k:{\"name\":\"kube-api-access-abcde\"}": {}, "k:{\"name\":\"cache\"}": {}}}}],
"creationTimestamp": "2026-01-05T10:00:00Z", "labels": {"app": "web", "job": "j1", "none": null, "a\/b": "c"}, "annotations": {"note": "{\"a\": \\", "cluster-autoscaler.kubernetes.io/safe-to-evict": "true"}},
"spec": {"nodeName": "n", "hostname": "h", "volumes": [{"name": "token", "secret": {"secretName": "s"}}, {"name": "cache", "emptyDir": {"medium": ""}}, {"name": "logs", "hostPath": {"path": "/l"}}, {"name": "data", "persistentVolumeClaim": {"claimName": "c"}}],
"containers": [{"name": "main", "image": "i", "command": ["c"], "args": ["a", "b"], "env": [{"name": "A", "value": "v"}],
"volumeMounts": [{"name": "token", "mountPath": "/t"}], "resources": {"requests": {"cpu": "1"}}}]},
"status": {"phase": "Running", "podIP": "192.0.2.1", "hostIPs": [{"ip": "192.0.2.2"}], "startTime": "2026-01-05T10:00:01Z",
"conditions": [{"type": "Ready", "status": "False", "lastProbeTime": null, "lastTransitionTime": "2026-01-05T10:00:02Z"}],
"containerStatuses": [{"name": "main", "containerID": "x", "state": {"running": {"startedAt": "2026-01-05T10:00:03Z"}}}]}}`, "\n", " ")

// Each string in turn is changed. What comes first in the source must make no difference to the changed pod.
func TestAPodReadsTheSameAfterItsReplica(t *testing.T) {
	resizing := strings.NewReplacer(`"Ready"`, `"PodResizePending"`, `"containerID": "x"`, `"resources": {"requests": {"cpu": "2"}}`).Replace(servedPod)
	pending := strings.NewReplacer(`"nodeName": "n", `, "", "resourceVersion", "selfLink").Replace(servedPod)
	for _, pod := range []string{servedPod, pending, resizing} {
		replica := strings.Replace(pod, "web-1", "web-0", 1)
		unlike := strings.Replace(replica, `{`, `{  `, 1)
		for _, span := range regexp.MustCompile(`"(\\.|[^"\\])*"`).FindAllStringIndex(pod, -1) {
			for _, value := range []string{`"other"`, `"a b"`, `""`, `"{{ x }}"`, `"\u0061"`, `"2027-01-01T00:00:00+01:00"`, `5`,
				`"resourceVersion"`, `"k:{\"ip\":\"192.0.2.3\"}"`, `"k:{\"ip\":\"192.0.2.\u0033\"}"`, `"k:{\"name\":\"cache\"}"`} {
				changed := pod[:span[0]] + value + pod[span[1]:]
				want, wantErr := read(t, unlike+"\n"+changed)
				got, err := read(t, replica+"\n"+changed)
				require.Equal(t, wantErr, err, changed)
				require.Equal(t, want, got, changed)
			}
		}
	}
}

func TestAKeyOfManagedFieldsIsFoundTwiceHoweverItIsSpelt(t *testing.T) {
	replica := strings.Replace(servedPod, `k:{\"ip\":\"192.0.2.3`, `\u006b:{\"ip\":\"192.0.2.3`, 1)
	_, err := read(t, replica+"\n"+strings.NewReplacer("web-1", "web-2", "192.0.2.1", "192.0.2.3").Replace(replica))
	require.ErrorContains(t, err, "in:2: ")
}

func TestKeptTextOutlivesTheRestOfItsList(t *testing.T) {
	items := []string{
		`{"apiVersion": "kueue.x-k8s.io/v1beta1", "kind": "ResourceFlavor", "metadata": {"name": "flavor-%d"}}`,
		`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "manifest-%d"}}`,
		`{"metadata": {"name": "untyped-%d"}}`,
	}
	var texts []string
	for i := range 30_000 {
		texts = append(texts, fmt.Sprintf(items[i%len(items)], i))
	}
	list := `{"apiVersion": "v1", "items": [` + strings.Join(texts, ",") + `], "kind": "NamespaceList"}`

	store := &objects.Store{}
	require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in", []byte(list))))
	require.Len(t, store.Entries, len(texts))
	for i, entry := range store.Entries {
		if raw := entry.Raw(); raw != nil {
			require.Equal(t, texts[i], string(raw.JSON))
		} else {
			require.Equal(t, texts[i], string(entry.Manifest.JSON))
		}
	}
}

func TestReplicasShareTheirParts(t *testing.T) {
	store := &objects.Store{}
	second := strings.NewReplacer("web-1", "web-2", `"token"`, `"token-2"`, "10:00", "11:00", "j1", "j2", "abcde", "fghij", "192.0.2.1", "192.0.2.10").Replace(servedPod)
	require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in", []byte(servedPod+second+strings.Replace(second, "web-2", "web-3", 1)))))
	pods := objects.All[*v1.Pod](store)
	assert.Equal(t, "web-2", pods[1].Name)
	assert.Same(t, &pods[0].Status.Conditions[0], &pods[1].Status.Conditions[0])
	assert.Equal(t, map[string]string{"app": "web", "job": "j1", "none": "", "a/b": "c"}, pods[0].Labels)
	assert.Equal(t, map[string]string{"app": "web", "job": "j2", "none": "", "a/b": "c"}, pods[1].Labels)
	assert.Equal(t, reflect.ValueOf(pods[1].Labels).Pointer(), reflect.ValueOf(pods[2].Labels).Pointer())
}

func TestAReplicaIsRefusedForItsOwnLabel(t *testing.T) {
	const pod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q, "labels": {"job": %q}}, "spec": {"containers": [{"name": "main"}]}}` + "\n"
	for _, value := range []string{"a b", "-a", strings.Repeat("a", 64)} {
		_, err := read(t, fmt.Sprintf(pod+pod, "first", "j1", "second", value))
		require.ErrorContains(t, err, fmt.Sprintf("in:2: Pod second: metadata.labels: Invalid value: %q", value))
	}
}
