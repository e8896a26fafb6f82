package nodegroups_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	yamlv3 "go.yaml.in/yaml/v3"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
)

func readStatus(text string) (*nodegroups.Status, error) {
	return nodegroups.StatusOf(&v1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: flags.DefaultStatusName}, Data: map[string]string{"status": text}})
}

const (
	groupAsYAML = `
- name: %q
  health: {status: %q, cloudProviderTarget: %d, minSize: %d, maxSize: %d}
  scaleUp: {status: %q}`
	clusterAsText = `Cluster-autoscaler status at 2024-01-05 10:00:00 +0000 UTC:
Cluster-wide:
  Health:      Healthy (ready=7 unready=0 registered=7)
  ScaleUp:     NoActivity (ready=7 registered=7)

NodeGroups:`
	groupAsText = `
  Name:        %s
  Health:      %s (ready=7 unready=1 (resourceUnready=0) registered=8 cloudProviderTarget=%d (minSize=%d, maxSize=%d))
               LastProbeTime:      2024-01-05 10:00:00 +0000 UTC
  ScaleUp:     %s (ready=7 cloudProviderTarget=77)
  ScaleDown:   NoCandidates (candidates=0)
`
)

var printableWord = regexp.MustCompile(`^[!-~]+$`)

// FuzzStatus writes two groups in both of the autoscaler's formats, and wants from each what a plain YAML decoder reads.
func FuzzStatus(f *testing.F) {
	f.Add("https://example.com/zones/a/instanceGroups/web", "Healthy", "Backoff", uint32(3), uint32(1), uint32(9))
	f.Add("Name:", "Unhealthy", "NoActivity", uint32(0), uint32(0), uint32(999_999_999))
	f.Fuzz(func(t *testing.T, name, health, scaleUp string, target, least, most uint32) {
		if !printableWord.MatchString(name) || !printableWord.MatchString(health) || !printableWord.MatchString(scaleUp) || max(target, least, most) >= 1e9 {
			t.Skip()
		}
		write := func(head, group string) string {
			return head + fmt.Sprintf(group, name, health, target, least, most, scaleUp) + fmt.Sprintf(group, "second", scaleUp, most, target, least, health)
		}
		asYAML := write("autoscalerStatus: Running\nnodeGroups:", groupAsYAML)
		var plain any
		require.NoError(t, yamlv3.Unmarshal([]byte(asYAML), &plain))
		want, err := json.Marshal(plain)
		require.NoError(t, err)
		for _, text := range []string{asYAML, write(clusterAsText, groupAsText)} {
			status, err := readStatus(text)
			require.NoError(t, err)
			got, err := json.Marshal(status)
			require.NoError(t, err)
			assert.JSONEq(t, string(want), string(got), text)
		}
	})
}

var controlCharacter = regexp.MustCompile(`\\[bfnru]|\pC`)

// FuzzStatusRoundTrip holds any status to what a capture relies on: written out again, it reads the same.
func FuzzStatusRoundTrip(f *testing.F) {
	f.Add("nodeGroups:" + fmt.Sprintf(groupAsYAML, "a", "Healthy", 1, 0, 2, "Backoff"))
	f.Add(clusterAsText + fmt.Sprintf(groupAsText, "a", "Healthy", 3, 1, 9, "Backoff"))
	f.Fuzz(func(t *testing.T, text string) {
		first, err := readStatus(text)
		if asJSON, _ := json.Marshal(first); err != nil || !utf8.ValidString(text) || controlCharacter.Match(asJSON) {
			t.Skip()
		}
		written, err := yaml.Marshal(first)
		require.NoError(t, err)
		second, err := readStatus(string(written))
		require.NoError(t, err)
		assert.Equal(t, first, second)
	})
}
