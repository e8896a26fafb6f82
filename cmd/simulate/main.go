// Command simulate predicts the Kubernetes Cluster Autoscaler's scale-up.
package main

import (
	"os"
	"runtime/debug"

	"github.com/scaleupsim/scaleupsim/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(70) // Most of the heap is pods that stay to the end, so room to double it would be wasted.
	}
	os.Exit(cli.Main())
}
