package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestOnlyAWholeIDIsShortened(t *testing.T) {
	names := shortNames{"aks-web-1-vmss": "web"}
	assert.Equal(t, `web: web, (web) and web. Not aks-web-1-vmss000000 or "aks-web-1-vmss"`,
		names.in(`aks-web-1-vmss: aks-web-1-vmss, (aks-web-1-vmss) and aks-web-1-vmss. Not aks-web-1-vmss000000 or "aks-web-1-vmss"`))
}

func TestTablesHaveShortNamesAndJSONHasIDs(t *testing.T) {
	const (
		old      = "aks-web-11112222-vmss"
		replaced = "aks-web-33334444-vmss"
	)
	document := func(id, cpu string) *Document {
		return NewDocument(in.Run(t, in.Group(id, "4", "maxSize: 9"), in.Deployment("api", "2", cpu, "")))
	}
	d := document(old, "3")
	assert.Equal(t, "web", d.ShortName(old))
	var table, json, resized, renamed strings.Builder
	require.NoError(t, d.Table(&table, false))
	require.NoError(t, JSON(&json, d))
	require.NoError(t, NewDiff(d, document(old, "1")).Markdown(&resized))
	require.NoError(t, NewDiff(d, document(replaced, "3")).Table(&renamed, false))
	assert.Contains(t, table.String(), "\nweb         +2")
	assert.Contains(t, json.String(), old)
	assert.Contains(t, resized.String(), "| `web` |")
	assert.Regexp(t, old+".*\n"+replaced, renamed.String())
}
