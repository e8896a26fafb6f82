package flags

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/third_party/forked/golang/expansion"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// DefaultStatusName is the default of --status-config-map-name.
const DefaultStatusName = "cluster-autoscaler-status"

var autoscalerImage = regexp.MustCompile(`(^|[/-])cluster-autoscaler(-(amd64|arm64|s390x))?([:@][^/]*)?$`)

// proportionalWord marks the autoscaler that scales DNS with the cluster, whose image may have the same name.
var proportionalWord = regexp.MustCompile(`^[^-].*proportional|^--?(target|configmap|default-params)(=|$)`)

// installation is a Deployment that runs the autoscaler.
type installation struct {
	entry     *objects.Entry
	container *v1.Container
	words     []string
}

// installations lists those that are scaled to zero first, since the last one is used.
func installations(store *objects.Store) []installation {
	var stopped, running []installation
	for deployment, entry := range objects.Each[*appsv1.Deployment](store) {
		for _, container := range deployment.Spec.Template.Spec.Containers {
			if words, found := commandLine(&container, deployment.Namespace); found && isStopped(entry) {
				stopped = append(stopped, installation{entry, &container, words})
			} else if found {
				running = append(running, installation{entry, &container, words})
			}
		}
	}
	return append(stopped, running...)
}

// commandLine is what follows the program's name, if the container runs the autoscaler.
func commandLine(container *v1.Container, namespace string) (words []string, found bool) {
	words = slices.Concat(container.Command, container.Args)
	if len(words) > 2 && strings.HasSuffix(words[0], "sh") && strings.HasSuffix(words[1], "c") {
		words = strings.Fields(strings.NewReplacer("\\\n", " ", `"`, "", "'", "").Replace(words[2]))
	}
	start := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") })
	if start < 0 {
		start = len(words)
	}
	if named := start > 0 && path.Base(words[start-1]) == "cluster-autoscaler"; !named &&
		(!autoscalerImage.MatchString(container.Image) || slices.ContainsFunc(words, proportionalWord.MatchString)) {
		return nil, false
	}
	variables := environment(container, namespace)
	for i, word := range words {
		words[i] = expansion.Expand(word, expansion.MappingFuncFor(variables))
	}
	return words[start:], true
}

// unusableValue does not quote it, since a capture records the message.
const unusableValue = "ignored: --%s has a value that cannot be used"

// FromDeployment returns the flags of the autoscaler's own Deployment. One that cannot be used is only
// a warning: the user did not write it for us, and another release may take what we do not.
func FromDeployment(store *objects.Store, diagnostics *diag.List) []Arg {
	found := installations(store)
	if len(found) == 0 {
		return nil
	}
	used := found[len(found)-1]
	subject := diag.Subject{Kind: used.entry.Kind, Name: used.entry.Name()}
	warn := func(format string, args ...any) {
		diagnostics.Add(diag.AutoscalerDiffers.New(subject, "%v", used.entry.Problemf("", format, args...)))
	}
	doesNotRun := func(how string) {
		warn("%s, so no node comes until the autoscaler runs again", how)
		diagnostics.Add(diag.ScaleDownUnknown.New(subject, "the autoscaler %s, so no node goes until it runs again", how))
	}
	if isStopped(used.entry) {
		doesNotRun("is scaled to 0")
	} else if status := used.status(); status.UnavailableReplicas > 0 && status.ReadyReplicas == 0 {
		doesNotRun("has no pod that is ready")
	} else if len(found) > 1 && !isStopped(found[len(found)-2].entry) {
		warn("its flags are used, and not those of %s, which runs an autoscaler too", found[len(found)-2].entry)
	}
	args, scanned, errs := scan(used.words)
	diagnostics.Add(used.entry.Locate("", scanned)...)
	for _, err := range errs {
		if invalid, is := errors.AsType[*pflag.InvalidValueError](err); is {
			warn(unusableValue, invalid.GetFlag().Name)
		} else {
			warn("ignored: %v", err)
		}
	}
	var usable []Arg
	for _, arg := range args {
		if arg.Name == "scheduler-config" {
			warn("its scheduler configuration is a file in its container; give a copy with --scheduler-config")
		} else if _, _, err := Parse(append(slices.Clip(usable), arg)); err != nil {
			warn(unusableValue, arg.Name)
		} else {
			usable = append(usable, arg)
		}
	}
	return used.withImplied(usable, store)
}

// isStopped reports whether a Deployment is scaled to 0.
func isStopped(entry *objects.Entry) bool { return *objects.ReplicasOf(entry.Object) == 0 }

// RunsAutoscaler goes by a Deployment's name too, since a capture has neither its image nor its command.
func RunsAutoscaler(entry *objects.Entry) bool {
	deployment, is := entry.Object.(*appsv1.Deployment)
	if !is || isStopped(entry) {
		return false
	}
	template := &deployment.Spec.Template
	hidden := template.Annotations[objects.DigestAnnotation] != "" || objects.IsPartial(template)
	return hidden && strings.HasSuffix(deployment.Name, "cluster-autoscaler") || slices.ContainsFunc(deployment.Spec.Template.Spec.Containers, func(container v1.Container) bool {
		_, found := commandLine(&container, deployment.Namespace)
		return found
	})
}

// restarts reports whether a later file gives the autoscaler new pods, or is a later dump, so that its earlier state no longer holds.
func (i installation) restarts() bool {
	deployed := i.entry.Deployed()
	if deployed == i.entry {
		return false
	}
	scaledUp := isStopped(deployed) && !isStopped(i.entry)
	return i.entry.FromCluster || scaledUp || !objects.SameTemplate(objects.TemplateOf(deployed.Object), objects.TemplateOf(i.entry.Object))
}

// status is the dump's, as long as a manifest only restates the Deployment.
func (i installation) status() appsv1.DeploymentStatus {
	entry := i.entry
	switch {
	case !i.restarts():
		entry = entry.Deployed()
	case !entry.FromCluster: // It has only the status of its earlier pods.
		return appsv1.DeploymentStatus{}
	}
	return entry.Object.(*appsv1.Deployment).Status
}

// Restarted names, as namespace/name, the autoscaler's Deployments that a later file starts anew.
func Restarted(store *objects.Store) []string {
	var names []string
	for _, found := range installations(store) {
		if found.restarts() {
			names = append(names, found.entry.Name())
		}
	}
	return names
}

var statusNameFlag = regexp.MustCompile(`(?m)^-*status-config-map-name[=\n](.*)$`)

// StatusName is the name of the ConfigMap in which the autoscaler keeps its status.
func StatusName(store *objects.Store) string {
	name := DefaultStatusName
	for _, found := range installations(store) {
		for _, flag := range statusNameFlag.FindAllStringSubmatch(strings.Join(found.words, "\n"), -1) {
			name = flag[1]
		}
	}
	return name
}
