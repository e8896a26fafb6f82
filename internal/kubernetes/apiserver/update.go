package apiserver

import (
	"context"
	"reflect"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ImmutableFields names those that an update would change.
func ImmutableFields(object, old runtime.Object) []string {
	var names []string
	for _, err := range updateErrors(context.Background(), object, old, object) { // Validation waits for nothing.
		names = append(names, err.Field)
	}
	return slices.Compact(names)
}

// updateErrors leaves out the errors that baseline, which is one of the two objects, has by itself.
func updateErrors(ctx context.Context, object, old, baseline runtime.Object) field.ErrorList {
	var errs field.ErrorList
	for _, err := range without(registryErrors(ctx, object, old), func() field.ErrorList { return registryErrors(ctx, baseline, baseline) }) {
		if job, is := object.(*batchv1.Job); is && blamesTemplate(err) {
			errs = append(errs, withinTemplate(ctx, err, job, old.(*batchv1.Job))...)
		} else {
			errs = append(errs, err)
		}
	}
	return errs
}

func blamesTemplate(err *field.Error) bool {
	return err.Field == "spec.template" || err.Field == "spec.template.spec"
}

// withinTemplate tries each changed field alone, because Kubernetes blames a Job's template as a whole.
func withinTemplate(ctx context.Context, whole *field.Error, job, old *batchv1.Job) field.ErrorList {
	var errs field.ErrorList
	for podField, wanted := range reflect.ValueOf(job.Spec.Template.Spec).Fields() {
		single := new(*old)
		value := reflect.ValueOf(&single.Spec.Template.Spec).Elem().FieldByIndex(podField.Index)
		if equality.Semantic.DeepEqual(value.Interface(), wanted.Interface()) {
			continue
		}
		value.Set(wanted)
		if slices.ContainsFunc(registryErrors(ctx, single, old), blamesTemplate) {
			name, _, _ := strings.Cut(podField.Tag.Get("json"), ",")
			errs = append(errs, field.Invalid(field.NewPath("spec", "template", "spec", name), nil, whole.Detail))
		}
	}
	if len(errs) == 0 {
		return field.ErrorList{whole}
	}
	return errs
}
