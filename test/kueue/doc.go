// Package kueue tests our flavor assignment against the real Kueue's.
// It is a module of its own, so that Kueue stays out of the main go.mod.
package kueue
