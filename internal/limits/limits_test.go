package limits_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/limits"
)

func TestARefusalIsKnownWhenWrapped(t *testing.T) {
	refusal := limits.Errorf("past the limit of %d nodes", 9)
	require.EqualError(t, refusal, "past the limit of 9 nodes")
	assert.True(t, limits.Exceeded(refusal))
	assert.True(t, limits.Exceeded(fmt.Errorf("node group a: %w", refusal)))
}

func TestOtherErrorsAreNoRefusals(t *testing.T) {
	assert.False(t, limits.Exceeded(nil))
	assert.False(t, limits.Exceeded(errors.New("past the limit of 9 nodes")))
}
