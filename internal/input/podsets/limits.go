package podsets

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/utils/ptr"
)

// These hold for one object.
const (
	// maxCost is what an API server allows one expression. Here all share it, since forEach repeats them.
	maxCost = celconfig.PerCallLimit
	maxSets = 1000
)

var (
	errTooCostly   = fmt.Errorf("the expressions pass the limit of %d for their CEL cost on one object", maxCost)
	errTooManySets = fmt.Errorf("this passes the limit of %d pod sets in one object", maxSets)
)

// charge adds what an expression cost to run, and the size of its result.
func (e *evaluation) charge(result ref.Val, details *cel.EvalDetails) error {
	e.cost += ptr.Deref(details.ActualCost(), 0)
	e.chargeSize(result)
	if e.cost > maxCost {
		return errTooCostly
	}
	return nil
}

// chargeSize stops at the limit. CEL charges little for a list that holds one value many times, but its JSON has every copy.
func (e *evaluation) chargeSize(value ref.Val) {
	e.cost++
	switch value := value.(type) {
	case types.String:
		e.cost += uint64(len(value)) / 10
	case types.Bytes:
		e.cost += uint64(len(value)) / 10
	case *types.Optional:
		if value.HasValue() {
			e.chargeSize(value.GetValue())
		}
	case traits.Iterable:
		for items := value.Iterator(); e.cost <= maxCost && items.HasNext() == types.True; {
			item := items.Next()
			e.chargeSize(item)
			if mapping, is := value.(traits.Mapper); is {
				e.chargeSize(mapping.Get(item))
			}
		}
	}
}
