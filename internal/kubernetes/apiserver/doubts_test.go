package apiserver_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func documents(texts ...string) string { return strings.Join(texts, "\n---\n") }

func jobOf(metadata, spec, podSpec, container string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {" + metadata + " name: job}, spec: {" + spec +
		" template: {spec: {" + podSpec + " containers: [{" + container + " name: main, image: i}]}}}}"
}

const (
	never   = "restartPolicy: Never,"
	preHook = "annotations: {helm.sh/hook: pre-upgrade},"
)

func rolloutOf(spec, podSpec string) string {
	return strings.NewReplacer("apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout", "web", "ro").Replace(web(spec, podSpec, oneCore))
}

func TestAChangeOverADumpAndItsCapture(t *testing.T) {
	plain := web("", "", oneCore)
	edited := func(podSpec, container string) string { return served(web("", podSpec, container+oneCore), plain) }
	live := served(plain, plain)
	withEnvironment := edited("", "env: [{name: A, value: PRIVATE}],")
	withNamespace := documents(live, served("{apiVersion: v1, kind: Namespace, metadata: {name: default}}", ""))
	claim := func(size string) string {
		return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, status: {phase: Bound}, " +
			"spec: {accessModes: [ReadWriteOnce], storageClassName: s, volumeName: v, resources: {requests: {storage: " + size + "}}}}"
	}
	withClaim := func(class string) string {
		return documents(live, served(claim("1Gi"), ""), served("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: s}, "+class+" provisioner: p}", ""))
	}
	withRollout := func(podSpec string) string {
		return documents(live, served(rolloutOf("replicas: 0,", podSpec), rolloutOf("replicas: 0,", "")))
	}
	const refused = "Fail ChangeRefused"
	const doubted = "Unknown NotSimulated"
	for name, c := range map[string]struct{ live, change, dump, capture string }{
		"no restartPolicy":      {live, jobOf("", "", "", ""), refused, refused},
		"that beside a sketch":  {live, documents(in.Deployment("a", "1", "1", ""), jobOf("", "", "", "")), refused, refused},
		"a null image":          {live, strings.Replace(jobOf("", "", never, ""), "image: i", "image: null", 1), refused, refused},
		"an empty image":        {live, strings.Replace(jobOf("", "", never, ""), "image: i", `image: ""`, 1), refused, refused},
		"a missing Namespace":   {withNamespace, jobOf("namespace: typo,", "", never, ""), "Unknown Namesake", "Unknown Namesake"},
		"a new Namespace":       {withNamespace, documents("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}", jobOf("namespace: shop,", "", never, "")), "Pass", "Pass"},
		"a Rollout's live edit": {withRollout(nowhere), rolloutOf("replicas: 1,", ""), "Fail Unschedulable", doubted},
		"a Rollout with none":   {withRollout(""), rolloutOf("replicas: 1,", ""), "Pass", "Pass"},
		"a live volume":         {edited("volumes: [{name: v, emptyDir: {}}],", ""), web("", "", "volumeMounts: [{name: v, mountPath: /v}],"+oneCore), "Pass", doubted},
		"a live variable":       {withEnvironment, web("", "", "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}],"+oneCore), refused, doubted},
		"that, and a new image": {withEnvironment, strings.Replace(plain, "PRIVATE:1", "PRIVATE:2", 1), "Pass", "Pass"},
		"a claim cannot grow":   {withClaim(""), claim("2Gi"), refused, refused},
		"a claim can grow":      {withClaim("allowVolumeExpansion: true,"), claim("2Gi"), "Pass", "Pass"},
	} {
		t.Run(name, func(t *testing.T) {
			dump := dumpOf(c.live)
			brief, said := judged(t, filesOf(t, dump, c.change))
			assert.Equal(t, c.dump, brief, said)
			brief, said = judged(t, filesOf(t, captured(t, captured(t, dump)), c.change))
			assert.Equal(t, c.capture, brief, said)
		})
	}
}

func TestPruningAndHooks(t *testing.T) {
	plain := web("", "", oneCore)
	config := func(kind string) string { return "{apiVersion: v1, kind: " + kind + ", metadata: {name: c}}" }
	needy := web("", "", "envFrom: [{configMapRef: {name: c}}],"+oneCore)
	mounting := web("", "volumes: [{name: v, secret: {secretName: c}}],", oneCore)
	optional := web("", "", "envFrom: [{configMapRef: {name: c, optional: true}}],"+oneCore)
	definition := "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: r}, spec: {group: argoproj.io, names: {kind: Rollout}}}"
	const fourCores = "resources: {requests: {cpu: 4}},"
	const doubted = "Unknown DeletionNotSimulated"
	for name, c := range map[string]struct{ before, after, want string }{
		"a ConfigMap in use":          {documents(needy, config("ConfigMap")), needy, doubted},
		"one that stays":              {documents(needy, config("ConfigMap")), documents(needy, config("ConfigMap")), "Pass"},
		"an optional one":             {documents(optional, config("ConfigMap")), optional, "Pass"},
		"a Secret in use":             {documents(mounting, config("Secret")), mounting, doubted},
		"a CRD in use":                {documents(plain, definition), plain, doubted},
		"a hook needs the room":       {plain, jobOf(preHook, "", never, fourCores), doubted},
		"a hook does not":             {plain, jobOf(preHook, "", never, oneCore), "Pass"},
		"a hook in another namespace": {plain, documents(jobOf("namespace: ops,"+preHook, "", never, fourCores), web("replicas: 0,", "", oneCore)), "Fail Unschedulable"},
	} {
		t.Run(name, func(t *testing.T) {
			store := filesOf(t, dumpOf(served(plain, plain), served(rolloutOf("replicas: 0,", ""), "")))
			earlier := store.Clone()
			require.NoError(t, earlier.Read(t.Context(), manifest.FromBytes("before", []byte("---\n"+c.before))))
			store.Previous = earlier.Since(store)
			require.NoError(t, store.Read(t.Context(), manifest.FromBytes("after", []byte("---\n"+c.after))))
			brief, said := judged(t, store)
			assert.True(t, strings.HasPrefix(brief, c.want), "%s: %s", brief, said)
		})
	}
}

func TestAnOlderCaptureMayHideAFailurePolicy(t *testing.T) {
	const owner = "uid: p, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: job, uid: u, controller: true}]"
	dump := documents(in.Group("g", "4", "maxSize: 2"), in.Node("n1", "g", "uid: n1", "", ""),
		in.Pod("job-x", "1", owner, "nodeName: n1"), served(jobOf("", "backoffLimit: 0,", never, oneCore), ""))
	current := captured(t, dump)
	older := regexp.MustCompile(`.*scaleupsim/failure-policy.*\n`).ReplaceAllString(current, "")
	for name, c := range map[string]struct{ input, want string }{
		"current":               {current, "Fail PodsLost"},
		"older":                 {older, "Unknown NotSimulated"},
		"older, captured again": {captured(t, older), "Unknown NotSimulated"},
	} {
		brief, said := judged(t, filesOf(t, c.input), flags.Arg{Name: "drain", Value: "pool=g"})
		assert.Equal(t, c.want, brief, "%s: %s", name, said)
	}
}
