package cloudfiles

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADiskMayShrink(t *testing.T) {
	for name, c := range map[string]struct {
		platform      Platform
		before, after int32
		want          bool
	}{
		"it stays the default":                      {GKE, 0, 0, false},
		"it grows":                                  {GKE, 50, 60, false},
		"it shrinks":                                {GKE, 60, 50, true},
		"it goes back to the default":               {EKS, 200, 0, true},
		"it gets a size below the default":          {GKE, 0, 50, true},
		"it gets a size above the default":          {GKE, 0, 500, false},
		"it gets the default in writing":            {GKE, 0, 100, false},
		"the default depends on the machine's size": {AKS, 0, 500, true},
	} {
		before := &Pool{Platform: c.platform, DiskGiB: c.before}
		after := &Pool{Platform: c.platform, DiskGiB: c.after}
		assert.Equal(t, c.want, diskMayShrink(before, after), name)
	}
}

func TestALaunchTemplateThatGivesNoSizeMayHaveAnyDisk(t *testing.T) {
	template := LaunchTemplate{ID: "lt-1"}
	before := &Pool{Platform: EKS, LaunchTemplate: template}
	assert.True(t, diskMayShrink(before, &Pool{Platform: EKS, DiskGiB: 200}))
	assert.True(t, diskMayShrink(before, &Pool{Platform: EKS, DiskGiB: 200, LaunchTemplate: template}))
	assert.True(t, diskMayShrink(before, &Pool{Platform: EKS, LaunchTemplate: LaunchTemplate{ID: "lt-2"}}))
	assert.False(t, diskMayShrink(before, &Pool{Platform: EKS, LaunchTemplate: template}))
	assert.False(t, diskMayShrink(before, &Pool{Platform: EKS}), "a plan replaces the template")
}
