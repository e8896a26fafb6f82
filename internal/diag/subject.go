package diag

// Subject is something that a diagnostic is about.
type Subject struct {
	// Kind is Workload, NodeGroup, File, Flag, or the kind of a Kubernetes object.
	Kind string `json:"kind"`
	// Name is namespace/name for what has a namespace.
	Name string `json:"name"`
}

// The kinds of subject that the verdict looks for.
const (
	WorkloadKind  = "Workload"
	NodeGroupKind = "NodeGroup"
	NodeKind      = "Node"
)

// Workload takes namespace/name.
func Workload(name string) Subject { return Subject{WorkloadKind, name} }

// NodeGroup takes an id.
func NodeGroup(id string) Subject { return Subject{NodeGroupKind, id} }

// File is any source of objects, a cluster too.
func File(name string) Subject { return Subject{"File", name} }

// Flag takes a name without its dashes.
func Flag(name string) Subject { return Subject{"Flag", "--" + name} }

// Node takes a name.
func Node(name string) Subject { return Subject{NodeKind, name} }

// Each makes a subject of each name.
func Each(subject func(string) Subject, names []string) []Subject {
	subjects := make([]Subject, len(names))
	for i, name := range names {
		subjects[i] = subject(name)
	}
	return subjects
}
