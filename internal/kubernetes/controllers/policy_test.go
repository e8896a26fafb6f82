package controllers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

func TestWhatIf(t *testing.T) {
	web := func(spec string) string { return applied("Deployment", first, spec) }
	hpa := func(version string) string {
		return object("autoscaling/"+version, "HorizontalPodAutoscaler", "name: h", "spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 3, maxReplicas: 6}")
	}
	keda := func(spec string) string {
		return object("keda.sh/v1alpha1", "ScaledObject", "name: k", "spec: {scaleTargetRef: {name: web}, triggers: [{type: cron}], "+spec+"}")
	}
	cronJob := func(spec string) string {
		return object("batch/v1", "CronJob", "name: web", "spec: {jobTemplate: {spec: {parallelism: 4, "+template(first)+"}}, "+spec+"}")
	}
	scale := func(kind, namespace string) controllers.WhatIf {
		return controllers.WhatIf{Scale: []controllers.Scale{{Kind: kind, Namespace: namespace, Name: "web", Replicas: 9}}}
	}
	active := nodes(1) + ownedBy("CronJob", "web", served("Job", first, "")) + pods("Job", "a", first, 1)
	twice := web("") + withMeta("namespace: shop", web(""))
	for name, want := range map[string]struct {
		input        string
		whatIf       controllers.WhatIf
		pods         int
		warning, err string
	}{
		"below the minimum":        {input: web("") + hpa("v1"), pods: 3},
		"between the bounds":       {input: web("replicas: 4") + hpa("v2"), pods: 4},
		"above the maximum":        {input: dump("Deployment", 8) + hpa("v2"), pods: 6},
		"undoes the HPA":           {input: dump("Deployment", 5) + web("replicas: 1") + hpa("v2"), pods: 3, warning: "from 5 pods down to 3"},
		"leaves it to the HPA":     {input: dump("Deployment", 5) + web("") + hpa("v2"), pods: 5},
		"scaled to zero":           {input: web("replicas: 0") + hpa("v2")},
		"parked at zero":           {input: web("replicas: 0") + hpa("v2"), whatIf: controllers.WhatIf{HPA: "max"}, warning: "turns its HPA off"},
		"at zero under KEDA's HPA": {input: web("replicas: 0") + ownedBy("ScaledObject", "s", hpa("v2")), whatIf: controllers.WhatIf{HPA: "max"}, pods: 6},
		"KEDA wakes an idle one":   {input: web("replicas: 0") + keda("idleReplicaCount: 0, minReplicaCount: 2"), whatIf: controllers.WhatIf{HPA: "max"}, pods: 100},
		"KEDA is forced":           {input: web("replicas: 0") + withMeta("annotations: {autoscaling.keda.sh/force-activation: 'True'}", keda("")), pods: 1},
		"at the minimum":           {input: web("replicas: 4") + hpa("v2"), whatIf: controllers.WhatIf{HPA: "min"}, pods: 3},
		"at the maximum":           {input: web("") + hpa("v2"), whatIf: controllers.WhatIf{HPA: "max"}, pods: 6},
		"KEDA's minimum":           {input: web("replicas: 0") + keda("minReplicaCount: 30"), pods: 30},
		"KEDA's maximum":           {input: web("") + keda(""), whatIf: controllers.WhatIf{HPA: "max"}, pods: 100},
		"KEDA writes the HPA":      {input: web("") + keda("minReplicaCount: 30") + hpa("v2"), pods: 30},
		"KEDA is idle":             {input: web("replicas: 0") + keda("minReplicaCount: 30, idleReplicaCount: 0")},
		"KEDA is paused":           {input: web("") + withMeta("annotations: {autoscaling.keda.sh/paused: 'true'}", keda("minReplicaCount: 30")), pods: 1},
		"KEDA holds a count":       {input: web("") + withMeta("annotations: {autoscaling.keda.sh/paused-replicas: '7'}", keda("")), pods: 7},
		"no HPA":                   {input: web(""), whatIf: controllers.WhatIf{HPA: "max"}, pods: 1, warning: "--hpa has no effect"},
		"no target":                {input: withMeta("uid: h", hpa("v2")), whatIf: controllers.WhatIf{HPA: "max"}, warning: "Deployment web is not a workload in the input"},
		"no such bound":            {whatIf: controllers.WhatIf{HPA: "most"}, err: "--hpa most"},
		"count of running pods":    {input: nodes(3) + pods("Deployment", "a", first, 3) + web(""), pods: 3, warning: "add the running Deployment"},
		"scale wins":               {input: web("") + hpa("v2"), whatIf: scale("deploy", ""), pods: 9},
		"scale in a namespace":     {input: twice, whatIf: scale("deployments.apps", "shop"), pods: 10},
		"ambiguous":                {input: twice, whatIf: scale("deploy", ""), err: "--scale deploy/web: there is one in each of default, shop"},
		"unknown name":             {input: web(""), whatIf: scale("sts", ""), err: "--scale sts/web: the input has no such StatefulSet"},
		"unknown kind":             {input: web(""), whatIf: scale("ds", ""), err: "--scale ds/web: only"},
		"too many":                 {input: web("replicas: 2000001"), err: "spec.replicas: 2000001 more pods"},
		"CronJob not asked for":    {input: cronJob("")},
		"CronJob":                  {input: cronJob("") + applied("Job", first, ""), whatIf: controllers.WhatIf{CronJobs: true}, pods: 5},
		"Forbid, with none active": {input: cronJob("concurrencyPolicy: Forbid"), whatIf: controllers.WhatIf{CronJobs: true}, pods: 4},
		"Forbid":                   {input: cronJob("concurrencyPolicy: Forbid") + active, whatIf: controllers.WhatIf{CronJobs: true}, pods: 1, warning: "Job web is active"},
		"Replace":                  {input: cronJob("concurrencyPolicy: Replace") + active, whatIf: controllers.WhatIf{CronJobs: true}, pods: 4},
		"suspended CronJob":        {input: cronJob("suspend: true"), whatIf: controllers.WhatIf{CronJobs: true}, warning: "--cronjobs has no effect"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := load(t, want.whatIf, want.input)
			if want.err != "" {
				require.ErrorContains(t, err, want.err)
				return
			}
			require.NoError(t, err)
			c.step()
			assert.Len(t, c.Pods, want.pods)
			assert.Contains(t, c.warnings, want.warning)
			assert.Equal(t, want.warning == "", c.warnings == "", c.warnings)
		})
	}
}

func quota(spec string) string { return object("v1", "ResourceQuota", "name: q", "spec: {"+spec+"}") }

func TestQuota(t *testing.T) {
	five := applied("Deployment", first, "replicas: 5")
	for name, want := range map[string]struct {
		input, detail string
		refused       int
	}{
		"requests":           {five + quota("hard: {requests.cpu: 2}"), "exceeded quota: q, requested: requests.cpu=1, used: requests.cpu=2, limited: requests.cpu=2", 3},
		"running pods count": {dump("Deployment", 4) + five + quota("hard: {pods: 3}"), "exceeded quota: q, requested: pods=1, used: pods=4, limited: pods=3", 1},
		"no limit given":     {five + quota("hard: {limits.cpu: 9}"), "failed quota: q: must specify limits.cpu for: main", 5},
		"another scope":      {five + quota("hard: {pods: 0}, scopes: [BestEffort]"), "", 0},
		"another namespace":  {five + withMeta("namespace: shop", quota("hard: {pods: 0}")), "", 0},
		"with a deadline": {strings.Replace(applied("Job", first, ""), "containers:", "activeDeadlineSeconds: 9, containers:", 1) +
			quota("hard: {pods: 0}, scopes: [Terminating]"), "exceeded quota: q, requested: pods=1, used: pods=0, limited: pods=0", 1},
		"StatefulSet": {applied("StatefulSet", first, "replicas: 3") + quota("hard: {pods: 1}"), "exceeded quota: q, requested: pods=1, used: pods=1, limited: pods=1", 2},
		"DaemonSet":   {withMeta("uid: n0", nodes(3)) + applied("DaemonSet", first, "") + quota("hard: {pods: 1}"), "exceeded quota: q, requested: pods=1, used: pods=1, limited: pods=1", 2},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, want.input)
			c.run()
			var refused []controllers.NotCreated
			if want.refused > 0 {
				refused = append(refused, controllers.NotCreated{Workload: "default/web", Pods: want.refused, Plugin: "ResourceQuota", Quota: "default/q", Detail: want.detail})
			}
			assert.Equal(t, refused, c.NotCreated())
		})
	}
}

func TestQuotaOverTime(t *testing.T) {
	const kind = "Deployment"
	other := strings.ReplaceAll(applied(kind, first, ""), "web", "api")
	runCases(t, map[string]runCase{
		"no surge fits": {dump: dump(kind, 2) + quota("hard: {pods: 2}"), change: applied(kind, second, ""), rollout: "Stuck old=2 new=0 unavailable=0"},
		"old pods make room": {dump: dump(kind, 2) + quota("hard: {pods: 2}"), change: applied(kind, second, "strategy: {rollingUpdate: {maxUnavailable: 1}}"),
			steps: "-web-a-1 +web-0 | -web-a-0 +web-1", rollout: "Complete old=0 new=2 unavailable=1"},
		"another workload makes room": {dump: other + dump(kind, 2) + quota("hard: {pods: 2}"), change: applied(kind, first, "replicas: 1"), steps: "-web-a-1 +api-0"},
	})
}

func TestBudgets(t *testing.T) {
	const kind = "Deployment"
	budget := func(spec string) string {
		return object("policy/v1", "PodDisruptionBudget", "name: b", "spec: {selector: {matchLabels: {app: web}}, "+spec+"}")
	}
	four := dump(kind, 4)
	sick := dump(kind, 4) + unready(pod(kind, "a", first, 0))
	for name, want := range map[string]struct {
		input     string
		evictions int
	}{
		"no budget":                 {four, 4},
		"other pods":                {four + strings.Replace(budget("minAvailable: 4"), "app: web", "app: api", 1), 4},
		"minAvailable":              {four + budget("minAvailable: 3"), 1},
		"a share is rounded up":     {four + budget("minAvailable: 30%"), 2},
		"maxUnavailable":            {four + budget("maxUnavailable: 3"), 3},
		"no workload in the input":  {nodes(4) + pods(kind, "a", first, 4) + budget("maxUnavailable: 1"), 1},
		"two budgets":               {four + budget("minAvailable: 0") + strings.Replace(budget("minAvailable: 0"), "name: b", "name: c", 1), 0},
		"unready, budget is met":    {sick + budget("minAvailable: 3"), 1},
		"unready, budget is missed": {sick + budget("minAvailable: 4"), 0},
		"unready, always allowed":   {sick + budget("minAvailable: 4, unhealthyPodEvictionPolicy: AlwaysAllow"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, want.input)
			for _, pod := range c.Pods {
				if blocking := c.BlockingBudget(pod); blocking != "" {
					assert.Equal(t, "default/b", blocking)
					break
				}
				c.remove(pod.Name)
			}
			assert.Len(t, c.Pods, 4-want.evictions)
		})
	}
	c := start(t, four+budget("minAvailable: 3"))
	c.remove("web-a-0")
	c.step()
	assert.Equal(t, "default/b", c.BlockingBudget(c.pod("web-a-1")))
	c.run()
	assert.Empty(t, c.BlockingBudget(c.pod("web-a-1")), "the replacement is ready")
}

func TestAMinimumForAWorkloadThatIsMissingIsIncomplete(t *testing.T) {
	hpa := object("autoscaling/v2", "HorizontalPodAutoscaler", "name: h", "spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 30, maxReplicas: 60}")
	assert.Empty(t, start(t, withMeta("uid: h", hpa)).incomplete)
	assert.Equal(t, []string{"HorizontalPodAutoscaler default/h asks for at least 30 pods of Deployment web, which is not a workload in its namespace of the input"},
		start(t, withMeta("namespace: shop", applied("Deployment", first, "")), hpa).incomplete)
}
