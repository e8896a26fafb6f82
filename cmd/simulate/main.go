// Command simulate predicts the Kubernetes Cluster Autoscaler's scale-up.
package main

import (
	"os"
	"runtime/debug"

	"github.com/scaleupsim/scaleupsim/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // Reading a dump makes far more garbage than it keeps.
	}
	os.Exit(cli.Main())
}
