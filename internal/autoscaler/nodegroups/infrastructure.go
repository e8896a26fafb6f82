package nodegroups

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

const infrastructureGroup = "infrastructure." + ClusterAPIGroup

// Infrastructure is what a provider of Cluster API reports of the machines of a template or a pool.
type Infrastructure struct {
	Status struct {
		Capacity map[v1.ResourceName]jsontext.Value `json:"capacity,omitempty"`
		NodeInfo struct {
			Architecture    string `json:"architecture,omitempty"`
			OperatingSystem string `json:"operatingSystem,omitempty"`
		} `json:"nodeInfo,omitzero"`
	} `json:"status"`
}

// IsInfrastructure reports whether an object is of a kind that a node group's machines are made from.
func IsInfrastructure(entry *objects.Entry) bool {
	return entry.Group == infrastructureGroup && (strings.HasSuffix(entry.Kind, "MachineTemplate") || strings.HasSuffix(entry.Kind, "MachinePool"))
}

// ReadInfrastructure is empty if a field has the wrong type, since the autoscaler then does without too.
func ReadInfrastructure(raw *objects.Raw) (infrastructure Infrastructure) {
	if json.Unmarshal(raw.JSON, &infrastructure) != nil {
		return Infrastructure{}
	}
	return infrastructure
}

func (f *finder) infrastructureOf(raw *objects.Raw, scalable *Scalable) (_ Infrastructure, found bool) {
	ref := scalable.Spec.Template.Spec.InfrastructureRef
	for _, namespace := range []string{cmp.Or(raw.Namespace, metav1.NamespaceDefault), ""} {
		if entry := f.store.Find(infrastructureGroup, ref.Kind, namespace, ref.Name); entry != nil {
			return ReadInfrastructure(entry.Object.(*objects.Raw)), true
		}
	}
	return Infrastructure{}, false
}
