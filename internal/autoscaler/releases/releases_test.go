package releases

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOfImage(t *testing.T) {
	for image, want := range map[string]string{
		"registry.k8s.io/autoscaling/cluster-autoscaler:v1.31.2": "1.31",
		"mirror:5000/cluster-autoscaler:1.33.0-eks@sha256:0a":    "1.33",
		"mirror:5000/cluster-autoscaler":                         "",
		"cluster-autoscaler@sha256:1.30":                         "",
		"cluster-autoscaler:latest":                              "",
		"cluster-autoscaler:v4.16":                               "",
		"cluster-autoscaler:v1.2.0":                              "",
	} {
		assert.Equal(t, want, OfImage(image).String(), image)
	}
}

func TestTheTableHasNoGaps(t *testing.T) {
	for feature := range Feature(len(since)) {
		assert.False(t, Oldest.Has(feature), feature)
		assert.True(t, Unknown.Has(feature), feature)
	}
}
