package nodegroups

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// optionAnnotation follows the name of a Cluster API object's API group.
const optionAnnotation = "/autoscaling-options-"

// optionSource is the tags or the annotations of one group, as its provider reads them.
type optionSource struct {
	values map[string]string
	prefix string
	// isAWS is for the one provider that knows IgnoreDaemonSets, and that does not put values in lower case.
	isAWS bool
	// invalid are the keys whose values did not parse.
	invalid []string
}

// readTagOptions is for a group that a cloud's file describes.
func (f *finder) readTagOptions(group *Group) {
	pool := group.pool
	if instances.CloudOf(first(pool.InstanceTypes)) == instances.GCE { // Its provider reads no tags, such as kOps would set.
		return
	}
	f.readOptions(group, &optionSource{values: pool.Tags, prefix: cloudfiles.OptionTag, isAWS: pool.Platform != cloudfiles.AKS})
}

// readTemplateOptions gives those of Google Cloud's instance templates to the groups that have their names, or their pools'.
func (f *finder) readTemplateOptions() {
	if len(f.instanceTemplates) == 0 {
		return
	}
	groupsNamed := f.namer()
	for _, template := range f.instanceTemplates {
		groups := filter(f.groups, func(group *Group) bool { return cmp.Or(group.parsed.nodePrefix, group.ID) == template.Name })
		if len(groups) == 0 && template.Pool != "" {
			groups = groupsNamed(template.Pool)
		}
		for _, group := range groups {
			f.readOptions(group, &optionSource{values: template.Options, prefix: cloudfiles.OptionTag})
		}
		if len(groups) == 0 {
			subject := diag.Subject{Kind: "InstanceTemplate", Name: template.Name}
			f.diagnostics.Add(diag.NoEffect.New(subject, "no node group is named after the instance template %s, so its autoscaling_options are not used; "+
				"give them in a NodeGroup", template.Name))
		}
	}
}

// readOptions passes over a value that does not parse, as every provider does.
func (f *finder) readOptions(group *Group, source *optionSource) {
	own := decision.NodeGroupScaleDown{
		UtilizationThreshold:    option(source, cloudfiles.UtilizationThreshold, parseThreshold),
		GPUUtilizationThreshold: option(source, cloudfiles.GPUUtilizationThreshold, parseThreshold),
		UnneededTime:            option(source, cloudfiles.UnneededTime, time.ParseDuration),
		UnreadyTime:             option(source, cloudfiles.UnreadyTime, time.ParseDuration),
	}
	if source.isAWS {
		own.IgnoreDaemonSets = option(source, cloudfiles.IgnoreDaemonSets, strconv.ParseBool)
	}
	group.Info.ScaleDown = overlaidOptions(group.Info.ScaleDown, own)

	for _, key := range source.invalid {
		ignored := diag.NoEffect.New(diag.NodeGroup(group.ID), "node group %s: the value of %s does not parse, so the autoscaler uses its flag", group.ID, key)
		f.diagnostics.Add(ignored.On(key))
	}
}

// option is nil if the source lacks it.
func option[T any](source *optionSource, name string, parse func(string) (T, error)) *T {
	key := source.prefix + name
	text := source.values[key]
	if text == "" {
		return nil
	}
	if !source.isAWS {
		text = strings.ToLower(text)
	}
	value, err := parse(text)
	if err != nil {
		source.invalid = append(source.invalid, key)
		return nil
	}
	return &value
}

// parseThreshold refuses the numbers that a result in JSON cannot hold.
func parseThreshold(text string) (float64, error) {
	share, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(share) || math.IsInf(share, 0) {
		return 0, strconv.ErrRange
	}
	return share, err
}

// addDeclaredOptions lays those of a NodeGroup over those of the other sources.
func (g *Group) addDeclaredOptions() {
	if g.spec == nil || g.spec.ScaleDown == nil {
		return
	}
	declared := g.spec.ScaleDown
	g.Info.ScaleDown = overlaidOptions(g.Info.ScaleDown, decision.NodeGroupScaleDown{
		UtilizationThreshold:    declared.UtilizationThreshold,
		GPUUtilizationThreshold: declared.GPUUtilizationThreshold,
		UnneededTime:            durationOf(declared.UnneededTime),
		UnreadyTime:             durationOf(declared.UnreadyTime),
		IgnoreDaemonSets:        declared.IgnoreDaemonSetsUtilization,
	})
}

func durationOf(duration *metav1.Duration) *time.Duration {
	if duration == nil {
		return nil
	}
	return &duration.Duration
}

func overlaidOptions(under, over decision.NodeGroupScaleDown) decision.NodeGroupScaleDown {
	return decision.NodeGroupScaleDown{
		UtilizationThreshold:    cmp.Or(over.UtilizationThreshold, under.UtilizationThreshold),
		GPUUtilizationThreshold: cmp.Or(over.GPUUtilizationThreshold, under.GPUUtilizationThreshold),
		UnneededTime:            cmp.Or(over.UnneededTime, under.UnneededTime),
		UnreadyTime:             cmp.Or(over.UnreadyTime, under.UnreadyTime),
		IgnoreDaemonSets:        cmp.Or(over.IgnoreDaemonSets, under.IgnoreDaemonSets),
	}
}

// amendedOptions is for one NodeGroup that is laid over another. Either may be nil.
func amendedOptions(under, over *apis.ScaleDown) *apis.ScaleDown {
	if under == nil || over == nil {
		return cmp.Or(over, under)
	}
	return &apis.ScaleDown{
		UtilizationThreshold:        cmp.Or(over.UtilizationThreshold, under.UtilizationThreshold),
		GPUUtilizationThreshold:     cmp.Or(over.GPUUtilizationThreshold, under.GPUUtilizationThreshold),
		UnneededTime:                cmp.Or(over.UnneededTime, under.UnneededTime),
		UnreadyTime:                 cmp.Or(over.UnreadyTime, under.UnreadyTime),
		IgnoreDaemonSetsUtilization: cmp.Or(over.IgnoreDaemonSetsUtilization, under.IgnoreDaemonSetsUtilization),
	}
}
