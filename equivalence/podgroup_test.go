package equivalence_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

type reason string

func (r reason) Reasons() []string { return []string{string(r)} }

// filledGroup has every field set. It fails the test when PodGroup gains one that is not.
func filledGroup(t *testing.T) *equivalence.PodGroup {
	group := &equivalence.PodGroup{
		Pods:              []*v1.Pod{{}},
		SchedulingErrors:  map[string]equivalence.Reasons{"small": reason("Insufficient cpu")},
		SchedulableGroups: []string{"big"},
		Schedulable:       true,
	}
	for field, value := range reflect.ValueOf(*group).Fields() {
		require.False(t, value.IsZero(), "PodGroup.%s is new: set it here, and copy it in Clone", field.Name)
	}
	return group
}

func TestCloneCopiesEveryField(t *testing.T) {
	original := filledGroup(t)
	assert.Equal(t, original, original.Clone())
}

func TestCloneSharesOnlyPods(t *testing.T) {
	original := filledGroup(t)
	clone := original.Clone()
	require.NotSame(t, original, clone)
	for field, value := range reflect.ValueOf(*original).Fields() {
		switch value.Kind() {
		case reflect.Map, reflect.Slice, reflect.Pointer:
			shared := value.UnsafePointer() == reflect.ValueOf(*clone).FieldByIndex(field.Index).UnsafePointer()
			assert.Equal(t, field.Name == "Pods", shared, "whether %s is shared", field.Name)
		case reflect.Struct, reflect.Array, reflect.Interface, reflect.Chan, reflect.Func:
			t.Errorf("PodGroup.%s may hide a reference: teach this test to look inside it", field.Name)
		}
	}
}

func TestCloneOfNilIsNil(t *testing.T) {
	assert.Nil(t, (*equivalence.PodGroup)(nil).Clone())
}
