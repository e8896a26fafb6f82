package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/validation"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// ReadSettings starts a scenario. The command line wins over the input's flags.
func (s *Scenario) ReadSettings(ctx context.Context, store *objects.Store, commandLine []flags.Arg) error {
	s.Store = store
	s.Diagnostics = slices.Clone(store.Diagnostics)
	s.PassedOver = map[string]int{}
	maps.Copy(s.PassedOver, store.PassedOver)
	configSource := ""
	for _, name := range flags.Restarted(store) { // What a capture has recorded of it is outdated.
		s.Diagnostics = slices.DeleteFunc(s.Diagnostics, func(d diag.Diagnostic) bool {
			return (d.Kind == diag.AutoscalerDiffers || d.Kind == diag.ScaleDownUnknown) && slices.Contains(d.Names("Deployment"), name)
		})
	}
	s.Args = flags.FromDeployment(store, &s.Diagnostics)
	if err := s.readInputFlags(store); err != nil {
		return err
	}
	for autoscaler, entry := range objects.Each[*apis.Autoscaler](store) {
		if inline := autoscaler.Spec.SchedulerConfig; inline != nil {
			s.SchedulerConfigText = inline.Raw
			configSource = fmt.Sprintf("%s: %s: spec.schedulerConfig", entry.At, entry)
		}
	}
	s.Diagnostics.AddNew(store.PartialSources()...)
	s.Unrepeatable = s.Diagnostics.Where(isUnrepeatable)
	s.Args = flags.Overlay(s.Args, commandLine)
	settings, diagnostics, err := flags.Parse(s.Args)
	if err != nil {
		return err
	}
	s.Settings = *settings
	s.Input.Now = cmp.Or(settings.Now, store.Newest)
	s.Diagnostics.Add(diagnostics...)
	if s.SchedulerConfig != "" {
		configSource = s.SchedulerConfig
		s.SchedulerConfigText, err = os.ReadFile(s.SchedulerConfig)
		if err != nil {
			return fmt.Errorf("--scheduler-config: %w", err)
		}
	}
	if configSource == "" {
		return nil
	}
	if err := s.readSchedulerConfig(ctx); err != nil {
		return fmt.Errorf("%s: %w", configSource, err)
	}
	return nil
}

// readInputFlags lays a cloud's files over a dump's or a capture's flags, and the user's Autoscaler objects over all of them.
func (s *Scenario) readInputFlags(store *objects.Store) error {
	if err := s.readAutoscalers(store, true); err != nil {
		return err
	}
	for file, entry := range objects.Each[*cloudfiles.File](store) {
		if file.Autoscaler == nil {
			continue
		}
		s.Args = slices.DeleteFunc(s.Args, func(arg flags.Arg) bool { return slices.Contains(file.Autoscaler.Unsets, arg.Name) })
		if err := s.overlayArgs(file.Autoscaler.Flags, entry, ""); err != nil {
			return err
		}
	}
	return s.readAutoscalers(store, false)
}

func (s *Scenario) readAutoscalers(store *objects.Store, captured bool) error {
	for autoscaler, entry := range objects.Each[*apis.Autoscaler](store) {
		if metav1.HasAnnotation(autoscaler.ObjectMeta, objects.FormatAnnotation) != captured {
			continue
		}
		if err := s.overlayArgs(autoscaler.Spec.Args, entry, "spec.args"); err != nil {
			return err
		}
	}
	return nil
}

func isUnrepeatable(kind *diag.Kind) bool {
	return kind.Bears() || kind == diag.ReplicasDropped || kind == diag.ScaleDownUnknown
}

// overlayArgs lays an object's flags over those so far. A relative path in them starts at the object's file.
func (s *Scenario) overlayArgs(words []string, entry *objects.Entry, field string) error {
	args, diagnostics, err := flags.Scan(words)
	if err == nil {
		_, _, err = flags.Parse(args)
	}
	if err != nil {
		var problems manifest.Problems
		for line := range strings.SplitSeq(err.Error(), "\n") {
			problems = append(problems, entry.Problemf(field, "%s", line))
		}
		return problems
	}
	s.Diagnostics.Add(entry.Locate(field, diagnostics)...)
	for i, arg := range args {
		if arg.Name == "scheduler-config" && arg.Value != "" && !filepath.IsAbs(arg.Value) {
			args[i].Value = filepath.Join(filepath.Dir(entry.At.File), arg.Value)
		}
	}
	s.Args = flags.Overlay(s.Args, args)
	return nil
}

func (s *Scenario) readSchedulerConfig(ctx context.Context) error {
	object, kind, err := scheme.Codecs.UniversalDecoder().Decode(s.SchedulerConfigText, nil, nil)
	if runtime.IsMissingKind(err) || runtime.IsMissingVersion(err) { // These errors quote the whole file.
		return errors.New("want a KubeSchedulerConfiguration, with its apiVersion and kind")
	}
	if err != nil {
		return manifest.WithoutAlias(err)
	}
	configuration, ok := object.(*config.KubeSchedulerConfiguration)
	if !ok {
		return fmt.Errorf("want a KubeSchedulerConfiguration, not a %s", kind.Kind)
	}
	configuration.APIVersion = kind.GroupVersion().String()
	if err := validation.ValidateKubeSchedulerConfiguration(configuration); err != nil {
		return err
	}
	s.SchedulerName = configuration.Profiles[0].SchedulerName // A valid configuration has a profile.
	s.Options.Scheduler, err = scheduler.New(ctx, scheduler.Options{Config: configuration})
	return err
}
