package kube

import (
	"sync"

	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/utils/lru"
)

// Kubernetes' own cache of selectors leaves out the estimate of their cost.
var compiledSelectors = lru.New(1000)

var selectorCompiler = sync.OnceValue(func() func(string, cel.Options) cel.CompilationResult {
	return cel.GetCompiler(cel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true}).CompileCELExpression
})

// CompileDeviceSelector compiles a CEL expression as an API server does, with an estimate of its cost.
func CompileDeviceSelector(expression string) *cel.CompilationResult {
	if compiled, found := compiledSelectors.Get(expression); found {
		return compiled.(*cel.CompilationResult)
	}
	compiled := selectorCompiler()(expression, cel.Options{})
	compiledSelectors.Add(expression, &compiled)
	return &compiled
}
