package fix_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/fix"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAPlanThatHasBegunFindsARaiseThatWorks(t *testing.T) {
	outcome := in.Run(t, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 1"), in.Deployment("ahead", "2", "4", ""), in.Deployment("web", "4", "3", ""))
	fixes, err := fix.SearchWithLeastAllowance(t.Context(), outcome.Finished.History)
	require.NoError(t, err)
	assert.Equal(t, []fix.Fix{{NodeGroup: "g", Changes: []change.Change{{Action: change.RaiseMaxSize, NodeGroup: "g", From: 1, To: 6}}}}, fixes)
}
