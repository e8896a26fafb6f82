package judge

// kinds of change. The default run has room for 40.
var kinds = []struct {
	name  string
	write func(*draft)
}{
	{"rolling-update", rollDeployment},
	{"recreate", recreateDeployment},
	{"one-per-node", rollOnePerNode},
	{"scale", scale},
	{"scale-and-roll", scaleAndRoll},
	{"stuck-rollout", changeStuckRollout},
	{"crashing", repairCrashing},
	{"new-workload", addWorkload},
	{"ordered-ready", rollOrderedReady},
	{"parallel", rollParallel},
	{"partition", rollPartition},
	{"statefulset-scale", scaleStatefulSet},
	{"on-delete", changeOnDelete},
	{"daemonset", rollDaemonSet},
	{"daemonset-surge", surgeDaemonSet},
	{"job-parallelism", changeParallelism},
	{"job-suspend", toggleSuspend},

	{"quota-scale", scaleUnderQuota},
	{"quota-rollout", rollUnderQuota},
	{"quota-eased", easeQuota},
	{"quota-new-workload", addUnderQuota},
	{"limit-range", changeUnderLimitRange},
	{"pod-admission", changeUnderAdmission},

	{"drain", drain},
	{"drain-budget", drainUnderBudget},
	{"drain-odd-budget", drainUnderOddBudget},
	{"drain-job", drainJob},
	{"delete", deleteWorkload},

	{"drop-replicas", dropReplicas},
	{"drop-toleration", dropToleration},
	{"drop-constraint", dropConstraint},
	{"drop-strategy", dropStrategy},
	{"live-paused", keepLivePause},
	{"live-replicas", meetLiveReplicas},
	{"live-template", keepLiveTemplate},
	{"live-toleration", loseLiveToleration},

	{"invalid-template", breakTemplate},
	{"invalid-spec", breakSpec},
	{"immutable", changeImmutable},
	{"immutable-job", changeImmutableJob},
}
