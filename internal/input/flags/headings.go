package flags

import "github.com/spf13/pflag"

// The headings under which help lists the flags of New.
const (
	SimulationHeading = "Flags for the simulation"
	AutoscalerHeading = "The Cluster Autoscaler's flags"
	ScaleDownHeading  = "Its flags for scale-down"
)

const headingKey = "heading"

// Heading is empty for a flag that is not from New.
func Heading(flag *pflag.Flag) string {
	if heading := flag.Annotations[headingKey]; len(heading) > 0 {
		return heading[0]
	}
	return ""
}

// putUnder gives a heading to the flags that have none yet.
func putUnder(heading string, set *pflag.FlagSet) {
	set.VisitAll(func(flag *pflag.Flag) {
		if Heading(flag) == "" {
			flag.Annotations = map[string][]string{headingKey: {heading}}
		}
	})
}
