// Package benchmarks measures the hot path, on clusters that its test files build:
//
//	go test -bench . ./benchmarks
//
// Every benchmark asserts its answer. docs/performance.md has the figures.
package benchmarks
