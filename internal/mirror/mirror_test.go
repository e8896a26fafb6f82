package mirror_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/mirror"
)

type (
	innerState string
	innerItem  struct {
		State  innerState
		hidden int
	}
	inner struct {
		Items  []innerItem
		ByName map[string]*innerItem
		Pick   func([]innerItem) innerItem
	}

	outerState string
	outerItem  struct{ State outerState }
	outer      struct {
		Items  []outerItem
		ByName map[string]*outerItem
		Pick   func([]outerItem) outerItem
	}
)

func TestEveryPartIsConverted(t *testing.T) {
	got := mirror.As[outer](inner{
		Items:  []innerItem{{"ready", 1}},
		ByName: map[string]*innerItem{"a": {State: "stuck"}, "none": nil},
		Pick:   func(items []innerItem) innerItem { return items[1] },
	})
	assert.Equal(t, []outerItem{{"ready"}}, got.Items)
	assert.Equal(t, map[string]*outerItem{"a": {"stuck"}, "none": nil}, got.ByName)
	assert.Equal(t, outerItem{"second"}, got.Pick([]outerItem{{"first"}, {"second"}}))
}

func TestNilAndEmptyStayApart(t *testing.T) {
	assert.Equal(t, outer{}, mirror.As[outer](inner{}))
	assert.Equal(t, []outerItem{}, mirror.As[[]outerItem]([]innerItem{}))
}

func TestAFieldOnOneSideOnlyIsFound(t *testing.T) {
	type longer struct {
		State outerState
		More  int
	}
	assert.Panics(t, func() { mirror.As[longer](innerItem{}) })
	assert.Panics(t, func() { mirror.As[innerItem](longer{}) })
}
