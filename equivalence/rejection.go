package equivalence

// Rejection says why a node, or a node group, is not an option for a pod.
// One value may stand for many pods and groups: treat it as read-only.
type Rejection struct {
	// Plugin is the first scheduler plugin that objected. It is empty for the autoscaler's own reasons.
	Plugin string `json:"plugin,omitempty"`
	// Messages are upstream's words, letter for letter.
	Messages []string `json:"reasons"`
	// Detail has the facts that those words leave out, when they were asked for.
	Detail string `json:"detail,omitempty"`
}

// Reasons makes a Rejection a Reasons, and a status.Reasons of the Cluster Autoscaler.
func (r *Rejection) Reasons() []string { return r.Messages }
