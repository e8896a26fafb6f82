package capture_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

func TestAStubTellsTheChangesThatItsObjectDoes(t *testing.T) {
	release := func(metadata, spec string) string {
		return "apiVersion: example.com/v1\nkind: Release\nmetadata: {name: shop, " + metadata + "}\nspec: {" + spec + "}"
	}
	const applied = `kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"size":"PRIVATE"}}'`
	dump := release("uid: u, annotations: {team: PRIVATE, "+applied+"}", "size: PRIVATE, timeout: 5m")
	for name, c := range map[string]struct {
		manifest string
		changed  bool
	}{
		"as it was applied":  {release("annotations: {team: PRIVATE}", "size: PRIVATE"), false},
		"as it is":           {release("", "size: PRIVATE, timeout: 5m"), false},
		"another field":      {release("", "size: large"), true},
		"another annotation": {release("annotations: {team: other}", "size: PRIVATE"), true},
	} {
		for _, text := range []string{dump, captureOf(t, dump)} {
			entry := storeOf(t, text, c.manifest).Find("example.com", "Release", "default", "shop")
			assert.Equal(t, c.changed, objects.NewOpaque(entry).Changed(), name)
		}
	}
}
