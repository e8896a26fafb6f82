package objects_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

func TestUIDIsANameBasedUUID(t *testing.T) {
	for _, name := range []string{"", "web-0", strings.Repeat("long", 100)} {
		assert.EqualValues(t, uuid.NewSHA1(uuid.Nil, []byte("Pod/shop/"+name)).String(), objects.UID("Pod", "shop", name))
	}
}

func TestEachPodOfALongListKeepsWhatIsItsOwn(t *testing.T) {
	const (
		pods     = 1000
		newest   = 700
		unplaced = 800
	)
	var text strings.Builder
	for i := range pods {
		year := 2020
		namespace := `"namespace": "default", `
		switch i {
		case newest:
			year++
		case unplaced:
			namespace = ""
		}
		fmt.Fprintf(&text, `{"apiVersion": "v1", "kind": "Pod", "metadata": {%s"name": "p%d", "creationTimestamp": "%d-06-01T00:00:00Z"}, `+
			`"spec": {"containers": [{"name": "main"}]}}`+"\n", namespace, i, year)
	}
	for _, name := range []int{unplaced, unplaced + 1} {
		fmt.Fprintf(&text, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "p%d"}, "spec": {"containers": [{"name": "main"}]}}`, name)
	}
	store, err := read(t, text.String())
	require.NoError(t, err)
	require.Len(t, store.Entries, pods+2)
	for i, entry := range store.Entries[:pods] {
		require.Equal(t, fmt.Sprintf("in:%d Pod default/p%d", i+1, i), fmt.Sprint(entry.At, " ", entry))
	}
	assert.Equal(t, 2021, store.Newest.Year())
	assert.Equal(t, []string{"in:801: Pod default/p800: names no namespace, so it is counted beside Pod shop/p800; give -n shop if it replaces that one"},
		store.Diagnostics.Warnings())
}
