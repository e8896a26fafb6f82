package main

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTableIsSortedAndLeavesUnknownPricesEmpty(t *testing.T) {
	var hardware bytes.Buffer
	zipper := gzip.NewWriter(&hardware)
	_, err := zipper.Write([]byte(`{"b.large": {"VCpuInfo": {"DefaultVCpus": 2}}, "a.large": {"ProcessorInfo": {"SupportedArchitectures": ["arm64"]}}}`))
	require.NoError(t, err)
	require.NoError(t, zipper.Close())

	text, err := table(&hardware, `// generated at 2026-01-02T03:04:05Z for eu-west-1`+"\n"+`"a.large": 0.000000, "b.large": 0.250000,`)
	require.NoError(t, err)
	_, rows, _ := strings.Cut(text, ",eu-west-1 2026-01-02\n")
	assert.Equal(t, "a.large,0,0,true,0,0,0,0,\nb.large,2,0,false,0,0,0,0,0.25\n", rows)
}
