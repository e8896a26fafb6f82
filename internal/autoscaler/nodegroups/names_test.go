package nodegroups_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShortNamesTellGroupsApartAndNameThem(t *testing.T) {
	const gke = "--nodes=0:1:https://www.googleapis.com/compute/v1/projects/p/zones/"
	for _, c := range []struct{ inputs, want []string }{
		{[]string{"gke.yaml"}, []string{"default-pool/us-central1-a", "default-pool/us-central1-b", "default-pool/us-central1-c", "memory-intensive-workers"}},
		{[]string{"eks.yaml"}, []string{"web", "web-spot"}},
		{[]string{"aks.yaml"}, []string{"system", "user"}},
		{[]string{"gke.yaml", gke + "z/instanceGroups/gke-prod-gpu-1a2b3c4d-grp"}, []string{"gpu"}},
		{[]string{"gke.yaml", gke + "z/instanceGroups/gke-prod-gpu-11-grp", gke + "z/instanceGroups/gke-prod-gpu-22-grp"}, []string{"gke-prod-gpu-11-grp", "gke-prod-gpu-22-grp"}},
		{[]string{"eks.yaml", "--nodes=0:1:eks-web-00000000-0d2e-41aa-6f19-83c5e7d90b12"}, []string{"eks-web-00000000", "eks-web-a4c8a2f3"}},
		{[]string{"eks.yaml", "--nodes=0:1:eks-db-1", "--nodes=0:1:a-long-name-that-somebody-chose-for-a-group"}, []string{"eks-db-1", "a-long-name-that-somebody-chose-for-a-group"}},
		{[]string{"eks.yaml", "--nodes=0:1:MachineDeployment/a/md", "--nodes=0:1:MachineDeployment/b/md", "--nodes=0:1:MachineDeployment/b/gpu"}, []string{"a/md", "b/md", "gpu"}},
	} {
		built, err := build(t, c.inputs...)
		require.NoError(t, err)
		var names []string
		for _, group := range built.Found.Groups {
			name := cmp.Or(built.Found.ShortNames()[group.ID], group.ID)
			names = append(names, name)
			for _, given := range []string{name, group.ID} {
				named, err := built.Found.OneNamed(given)
				require.NoError(t, err)
				assert.Same(t, group, named, given)
			}
		}
		assert.Subset(t, names, c.want)
	}
}

func TestFlagsTakeAShortNameOrAPool(t *testing.T) {
	built, err := build(t, "gke.yaml", "--nodes=0:77:default-pool/us-central1-b", "--out-of-stock=default-pool")
	require.NoError(t, err)
	assert.Len(t, built.Found.Groups, 4)
	assert.Len(t, built.Source.OutOfStock, 3)
	group, err := built.Found.OneNamed("default-pool/us-central1-b")
	require.NoError(t, err)
	assert.Equal(t, 77, group.MaxSize)

	_, err = built.Found.OneNamed("default-pool")
	require.ErrorContains(t, err, "say which of default-pool/us-central1-a, default-pool/us-central1-b, default-pool/us-central1-c")
	_, err = build(t, "eks.yaml", "--nodes=0:1:MachineDeployment/a/md", "--nodes=0:1:MachineDeployment/b/md", "--out-of-stock=md")
	assert.EqualError(t, err, `--out-of-stock: "md" stands for 2 node groups: say which of a/md, b/md`)
}

func TestNodesByAShortNameWinsOverACloudsFile(t *testing.T) {
	const url = "https://www.googleapis.com/compute/v1/projects/p/zones/"
	built, err := build(t, `[{"name": "web", "locations": ["r-a", "r-b"], "initialNodeCount": 1, "config": {"machineType": "n2-standard-8"}, "instanceGroupUrls": [
		"`+url+`r-a/instanceGroupManagers/gke-c-web-11112222-grp", "`+url+`r-b/instanceGroupManagers/gke-c-web-33334444-grp"]}]`, "--nodes=0:7:web/r-b")
	require.NoError(t, err)
	group, err := built.Found.OneNamed("web/r-b")
	require.NoError(t, err)
	assert.Equal(t, 7, group.MaxSize, "the file has autoscaling off")
	assert.False(t, built.Found.Files()[group.ID].SetsSizes)
}
