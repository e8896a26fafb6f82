package orchestrator

// Status is the verdict, with all that speaks against a Pass.
type Status struct {
	State State `json:"state"`
	// Reasons has first those that decide the State.
	Reasons []Reason `json:"reasons"`
	// Unchanged are, in a diff, the reasons that were there before the change. They count for nothing.
	Unchanged []Reason `json:"unchanged,omitempty"`
}

// State is the verdict in a word.
type State string

// The states.
const (
	// Pass means that every pod that should run has a node where it can start, within the limits given.
	Pass State = "Pass"
	// Fail means that something that should run does not, or that a limit is passed.
	Fail State = "Fail"
	// Unknown means that something that bears on the answer was not read, or is not simulated.
	Unknown State = "Unknown"
)

// Reason is one failure or doubt.
type Reason struct {
	// State is Fail or Unknown.
	State State `json:"state"`
	// Kind is for programs, such as Unschedulable or UnknownMaximum.
	Kind     string    `json:"kind"`
	Subjects []Subject `json:"subjects"`
	// Message is for people to read.
	Message string `json:"message"`
	// Gates are those of the given ones that it keeps from passing, as they are typed.
	Gates []string `json:"gates,omitempty"`
}

// Subject is something that a diagnostic is about.
type Subject struct {
	// Kind is Workload, NodeGroup, File, Flag, or the kind of a Kubernetes object.
	Kind string `json:"kind"`
	// Name is namespace/name for what has a namespace.
	Name string `json:"name"`
}
