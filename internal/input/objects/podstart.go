package objects

import (
	"slices"
	"strconv"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// StartTimeAnnotation has the seconds that a pod took from being scheduled to being ready. It stands for those two conditions.
const StartTimeAnnotation = apis.Group + "/start-seconds"

// LongestStart is more than pulling a large image takes. A pod that became ready later than this has been unready in between.
const LongestStart = 10 * time.Minute

// StartTime is zero if the dump does not tell.
func StartTime(pod *v1.Pod) time.Duration {
	seconds, _ := strconv.ParseUint(pod.Annotations[StartTimeAnnotation], 10, 16) // Anything else counts as none.
	return time.Duration(seconds) * time.Second
}

// startSeconds is empty unless both times are known, and the pod took a while.
func startSeconds(scheduled, ready time.Time) string {
	took := ready.Sub(scheduled)
	if scheduled.IsZero() || took < time.Second || took > LongestStart {
		return ""
	}
	return strconv.Itoa(int(took.Seconds()))
}

func startSecondsOf(conditions []v1.PodCondition) string {
	var scheduled, ready time.Time
	for _, c := range conditions {
		if c.Type == v1.PodScheduled {
			scheduled = c.LastTransitionTime.Time
		}
		if c.Type == v1.PodReady && c.Status == v1.ConditionTrue {
			ready = c.LastTransitionTime.Time
		}
	}
	return startSeconds(scheduled, ready)
}

// withStartSeconds returns a copy. It is nil if that would be empty.
func withStartSeconds(annotations map[string]string, seconds string) map[string]string {
	changed := labels.Merge(annotations, labels.Set{StartTimeAnnotation: seconds})
	if seconds == "" {
		delete(changed, StartTimeAnnotation)
	}
	if len(changed) == 0 {
		return nil
	}
	return changed
}

const crashLoop = "CrashLoopBackOff"

// lastingFailures are the kubelet's reasons for a container that will not run until something is changed.
var lastingFailures = []string{
	crashLoop, "ImagePullBackOff", "ErrImagePull", "ErrImageNeverPull", "InvalidImageName",
	"CreateContainerConfigError", "CreateContainerError", "RunContainerError",
}

// A container that is not ready after this many restarts is in a crash loop, even if the dump caught it between two back-offs.
const loopingRestarts = 3

// Failure is the kubelet's reason why a slim pod does not start, or empty.
func Failure(pod *v1.Pod) string { return failureIn(&pod.Status) }

func failureIn(status *v1.PodStatus) string {
	for _, c := range status.Conditions {
		if SaysUnready(c) && slices.Contains(lastingFailures, c.Reason) {
			return c.Reason
		}
	}
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && slices.Contains(lastingFailures, waiting.Reason) {
			return waiting.Reason
		}
		if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 && container.RestartCount >= loopingRestarts {
			return crashLoop
		}
	}
	return ""
}
