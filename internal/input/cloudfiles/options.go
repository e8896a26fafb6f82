package cloudfiles

// OptionTag starts the tags that override the autoscaler's flags for one group.
const OptionTag = TemplateTag + "autoscaling-options/"

// The options for scale-down, by the names that end such a tag, or an annotation of Cluster API.
const (
	UtilizationThreshold    = "scaledownutilizationthreshold"
	GPUUtilizationThreshold = "scaledowngpuutilizationthreshold"
	UnneededTime            = "scaledownunneededtime"
	UnreadyTime             = "scaledownunreadytime"
	IgnoreDaemonSets        = "ignoredaemonsetsutilization"
)

var scaleDownTags = []string{
	OptionTag + UtilizationThreshold, OptionTag + GPUUtilizationThreshold, OptionTag + UnneededTime, OptionTag + UnreadyTime, OptionTag + IgnoreDaemonSets,
}
