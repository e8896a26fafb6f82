package cli

import "github.com/spf13/cobra"

func analysisCommands(Streams) []*cobra.Command { return nil }
