package shareable_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// cloudFields may leave of a cloud's file. The types of package cloudfiles choose them, by decoding no others.
var cloudFields = strings.Fields(`
	apiVersion kind format_version mode type role
	name nodegroupName node_group_name AutoScalingGroupName LaunchTemplateName
	region locations AvailabilityZones
	InstanceType instanceType instanceTypes instance_types machineType vmSize
	Key Value`)

// plantInCloudFile adds a marker to each string, and a new field to each map, that is under none of cloudFields.
func (p *planter) plantInCloudFile(value any, path string) any {
	switch value := value.(type) {
	case string:
		return p.plantString(value, place{path: path})
	case []any:
		for i, item := range value {
			value[i] = p.plantInCloudFile(item, path)
		}
	case map[string]any:
		value["key"+newKey] = ""
		for key, child := range value {
			if !slices.Contains(cloudFields, key) {
				value[key] = p.plantInCloudFile(child, fmt.Sprint(path, ".", key))
			}
		}
	}
	return value
}

func TestOnlyListedFieldsOfACloudsFileLeave(t *testing.T) {
	text, err := os.ReadFile("testdata/clouds.yaml")
	require.NoError(t, err)
	var files map[string]any
	require.NoError(t, yaml.Unmarshal(text, &files))
	for format, file := range files {
		p := &planter{paths: map[string]string{}}
		input := []string{"--example", "shop", "-f", tempFile(t, p.plantInCloudFile(file, format))}

		captured, _ := simulate(t, append([]string{"capture"}, input...)...)
		assert.Empty(t, p.leaks(captured))
		assert.Contains(t, captured, "kind: CloudFile", format)
		for _, output := range []string{"table", "json", "markdown", "html"} {
			printed, code := simulate(t, append(input, "-o", output)...)
			require.Zero(t, code, "%s: %.1000s", format, printed)
			assert.Empty(t, p.leaks(printed), output)
		}
	}
}
