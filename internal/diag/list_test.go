package diag_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

func TestEachPlaceShowsItsOwnKindsAndFoldsATopic(t *testing.T) {
	web := diag.Workload("shop/web")
	list := diag.List{
		diag.Simulated.New(web, "a is odd").On("odd"),
		diag.InputCutShort.New(diag.File("dump.yaml"), "dump.yaml is empty"),
		diag.NoEffect.New(web, "no topic"),
		diag.Simulated.New(web, "b is odd").On("odd"),
		diag.Simulated.New(web, "b is odd").On("odd"),
		diag.NoEffect.New(web, "none either"),
		diag.NotSimulated.New(web, "c is odd, and in doubt").On("odd"),
		diag.CloudError.New(diag.NodeGroup("g"), "account 123 has no quota"),
	}
	assert.Equal(t, []string{"a is odd (and 1 more like it)", "no topic", "none either", "c is odd, and in doubt"}, list.Warnings())
	assert.Equal(t, []string{"dump.yaml is empty"}, list.Incomplete())
	assert.Equal(t, []string{"account 123 has no quota"}, list.ShownAs(diag.Terminal))
	assert.Equal(t, diag.List{list[1], list[6]}, list.Where((*diag.Kind).Bears))
}

func TestAListComesBackFromItsJSON(t *testing.T) {
	list := diag.List{diag.AutoscalerDiffers.New(diag.Flag("estimator"), "is not simulated").On("flag")}
	parsed, err := diag.Parse(list.JSON())
	require.NoError(t, err)
	assert.Equal(t, list, parsed)
	assert.Same(t, diag.AutoscalerDiffers, parsed[0].Kind)

	_, err = diag.Parse(`[{"kind": "FromTheFuture"}]`)
	assert.ErrorContains(t, err, "FromTheFuture")
}
