package cloudfiles

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// tables have the types that decode what they call read.
var tables = []struct {
	title   string
	fields  *table
	decoded reflect.Type
}{
	{"Auto scaling group", autoScalingGroupFields, reflect.TypeFor[autoScalingGroup]()},
	{"Launch template or configuration", launchFields, reflect.TypeFor[launchData]()},
	{"EKS node group", eksNodeGroupFields, reflect.TypeFor[eksNodeGroup]()},
	{"eksctl node group", eksctlGroupFields, reflect.TypeFor[eksctlGroup]()},
	{"kOps InstanceGroup", kopsGroupFields, reflect.TypeFor[kopsGroupSpec]()},
	{"kOps `clusterAutoscaler`", kopsAutoscalerFields, reflect.TypeFor[kopsAutoscaler]()},
	{"GKE node pool", gkePoolFields, reflect.TypeFor[gkePool]()},
	{"GKE cluster's `autoscaling`", gkeAutoscalerFields, reflect.TypeFor[gkeAutoscaling]()},
	{"AKS node pool", aksPoolFields, reflect.TypeFor[aksPool]()},
	{"AKS `autoScalerProfile`", aksAutoscalerFields, reflect.TypeFor[struct{}]()},
	{"OpenShift ClusterAutoscaler", openShiftFields, reflect.TypeFor[openShiftSpec]()},
}

// decodedFields looks through lists, pointers and blocks.
func decodedFields(decoded reflect.Type) map[string]reflect.Type {
	for decoded != nil && decoded.Kind() != reflect.Struct {
		decoded = decoded.Elem()
	}
	if decoded == nil {
		return nil
	}
	if value, isBlock := decoded.FieldByName("value"); isBlock {
		return decodedFields(value.Type)
	}
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(decoded) {
		if !field.Anonymous {
			fields[field.Name] = field.Type
		}
	}
	return fields
}

func (t *table) check(test *testing.T, path string, decoded reflect.Type) {
	fields := decodedFields(decoded)
	for name := range strings.FieldsSeq(t.read) {
		_, found := rowOf(fields, name)
		assert.True(test, found, "%s%s is listed as read, and is not decoded", path, name)
	}

	listed := slices.Concat([]string{t.read, t.harmless}, slices.Collect(maps.Keys(t.flags)), slices.Collect(maps.Keys(t.blocks)))
	for _, row := range t.unsimulated {
		listed = append(listed, row.names)
	}
	names := strings.Fields(strings.Join(listed, " "))
	for i, name := range names {
		assert.False(test, lists(strings.Join(names[:i], " "), name), "%s%s is listed twice", path, name)
	}
	for name := range fields {
		assert.True(test, lists(strings.Join(names, " "), name) && !lists(t.harmless, name), "%s%s is decoded, and is not listed as read", path, name)
	}

	for names, block := range t.blocks {
		for name := range strings.FieldsSeq(names) {
			inner, _ := rowOf(fields, name)
			block.check(test, path+name+".", inner)
		}
	}
}

func TestTablesAgreeWithWhatIsDecoded(t *testing.T) {
	for _, row := range tables {
		row.fields.check(t, row.title+": ", row.decoded)
	}
}

func TestSurvey(t *testing.T) {
	const script = "LS1tYXgtcG9kcz0yMA==" // --max-pods=20
	const zippedScript = "H4sIAAAAAAACA9PVzU2s0C3ITym2NTIAAGG0PRYNAAAA"
	for _, c := range []struct {
		fields *table
		text   string
		want   []Setting
	}{
		{gkePoolFields, `{name: a, status: RUNNING, management: {autoRepair: true}, config: {labels: {anything: x}}}`, nil},
		{gkePoolFields, `{future: null, off: false, none: [], node_config: [{blank: [{text: "", count: 0}]}]}`, nil},
		{gkePoolFields, `{config: {futureSetting: {enabled: true}}}`, []Setting{{Field: "config.futureSetting", Bearing: Unlisted}}},
		{gkePoolFields, `{node_config: [{linux_node_config: [{hugepages_config: [{hugepage_size_2m: 9}]}]}]}`, []Setting{{Field: "node_config.linux_node_config.hugepages_config", Bearing: OnNode}}},
		{gkePoolFields, `{config: {reservationAffinity: {consumeReservationType: ANY_RESERVATION}}}`, nil},
		{gkePoolFields, `{config: {reservationAffinity: {consumeReservationType: SPECIFIC_RESERVATION}}}`, []Setting{{Field: "config.reservationAffinity.consumeReservationType", Bearing: OnGrowth}}},
		{autoScalingGroupFields, `{MixedInstancesPolicy: {LaunchTemplate: {Overrides: [{WeightedCapacity: "1"}]}}}`, nil},
		{
			autoScalingGroupFields, `{MixedInstancesPolicy: {LaunchTemplate: {Overrides: [{WeightedCapacity: "2"}, {WeightedCapacity: "4"}]}}}`,
			[]Setting{{Field: "MixedInstancesPolicy.LaunchTemplate.Overrides.WeightedCapacity", Bearing: OnSizes}},
		},
		{launchFields, `{UserData: ZWNobyBoaQ==}`, nil},
		{launchFields, `{UserData: ` + script + `}`, []Setting{{Field: "UserData", Bearing: OnNode, Reserves: &Reservations{MaxPods: 20}}}},
		{launchFields, `{UserData: ` + zippedScript + `}`, []Setting{{Field: "UserData", Bearing: OnNode, Reserves: &Reservations{MaxPods: 20}}}},
		{kubeletFields, `{localStorageCapacityIsolation: false}`, []Setting{{Field: "localStorageCapacityIsolation", Bearing: OnNode}}},
		{gkePoolFields, `{networkConfig: {network: a}, config: {kubeletConfig: {reservedResourcesConfig: {effectiveMemoryReservedMib: 900}}}}`, nil},
		{eksctlGroupFields, `{bottlerocket: {settings: {kubernetes: {max-pods: 20}}}}`, []Setting{{Field: "bottlerocket", Bearing: OnNode, Reserves: &Reservations{MaxPods: 20}}}},
		{aksPoolFields, `{mode: System, scaleDownMode: Deallocate}`, []Setting{{Field: "scaleDownMode", Bearing: OnScaleDown}}},
	} {
		text, err := yaml.YAMLToJSON([]byte(c.text))
		require.NoError(t, err)
		settings := c.fields.survey(text).settings
		for i := range settings {
			settings[i].digest = 0
			settings[i].unread = 0
		}
		assert.Equal(t, c.want, settings, c.text)
	}
}

var bearingWords = map[Bearing]string{OnGrowth: "growth", OnSizes: "sizes", OnNode: "node", OnScaleDown: "scale-down"}

func inCode(names string) string { return "`" + strings.Join(strings.Fields(names), "`, `") + "`" }

// rows has one for the table, and one for each block in it that has more than harmless fields.
func (t *table) rows(title, path string) string {
	var read, unsimulated []string
	if t.read != "" {
		read = append(read, inCode(t.read))
	}
	if len(t.flags) > 0 {
		read = append(read, "as flags, "+inCode(strings.Join(slices.Sorted(maps.Keys(t.flags)), " ")))
	}
	for _, row := range t.unsimulated {
		text := inCode(row.names)
		if row.unless != "" {
			text += " other than " + strings.Join(strings.Fields(row.unless), ", ")
		} else if row.script {
			text += " with settings for the kubelet"
		}
		unsimulated = append(unsimulated, text+" ("+bearingWords[row.bearing]+")")
	}

	rows := ""
	if len(read)+len(unsimulated) > 0 {
		rows = fmt.Sprintf("| %s | %s | %s |\n", title, strings.Join(read, "; "), strings.Join(unsimulated, "; "))
	}
	for _, names := range slices.Sorted(maps.Keys(t.blocks)) {
		inner := path + strings.Fields(names)[0]
		rows += t.blocks[names].rows("`"+inner+"`", inner+".")
	}
	return rows
}

func TestTheManualHasTheTable(t *testing.T) {
	const path = "../../../docs/clouds.md"
	want := "| Object | Read | Not simulated |\n|---|---|---|\n"
	for _, row := range tables {
		want += row.fields.rows("**"+row.title+"**", "")
	}

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	pattern := regexp.MustCompile(`(?m)^\| Object \| Read \|.*\n(\|.*\n)*`)
	if os.Getenv("UPDATE") != "" {
		text = pattern.ReplaceAllLiteral(text, []byte(want))
		require.NoError(t, os.WriteFile(path, text, 0o600))
	}
	assert.Equal(t, want, string(pattern.Find(text)), "run UPDATE=1 go test ./internal/input/cloudfiles")
}
