package podsets_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/podsets"
)

func TestCostlyExpressionsAreRefused(t *testing.T) {
	const tooCostly = "the expressions pass the limit of 1000000 for their CEL cost on one object"
	axis := make([]any, 100)
	for i := range axis {
		axis[i] = i
	}
	for name, c := range map[string]struct {
		set  apis.PodSet
		want string
	}{
		"repeated by forEach": {apis.PodSet{ForEach: "spec.axis", Count: "spec.axis.all(a, spec.axis.all(b, a + b >= 0)) ? 1 : 0"}, tooCostly},
		"a result that grows": {apis.PodSet{Template: "[spec]" + strings.Repeat(".map(a, [a, a])", 40)}, tooCostly},
		"too many sets":       {apis.PodSet{ForEach: "spec.axis" + strings.Repeat(" + spec.axis", 10)}, "the limit of 1000 pod sets in one object"},
	} {
		_, err := podsets.Evaluate(&apis.WorkloadKindSpec{PodSets: []apis.PodSet{c.set}}, map[string]any{"spec": map[string]any{"axis": axis}})
		assert.ErrorContains(t, err, c.want, name)
	}
}
