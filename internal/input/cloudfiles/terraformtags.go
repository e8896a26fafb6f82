package cloudfiles

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
)

// tagging joins the aws_autoscaling_group_tag resources of one module to groups that a plan does not name yet.
type tagging struct {
	source configuredModule
	tags   []plannedTag
	// pools has, by the address and the index of a resource, its place among the file's pools.
	pools map[string]map[scalar]int
}

type plannedTag struct {
	groupTag
	// group is the address of the resource that it refers to.
	group string
	index scalar
}

func newTagging(source configuredModule) *tagging {
	return &tagging{source: source, pools: map[string]map[scalar]int{}}
}

// postpone is true if it has kept the resource for finish.
func (t *tagging) postpone(resource terraformResource) bool {
	planned := plannedTag{index: resource.Index}
	if resource.Type != "aws_autoscaling_group_tag" || json.Unmarshal(resource.Values, &planned.groupTag, options) != nil || planned.AutoScalingGroupName != "" {
		return false
	}
	planned.group = t.source.referenceOf(resource.Type+"."+resource.Name, groupReferenceIn)
	t.tags = append(t.tags, planned)
	return true
}

func (t *tagging) addPool(resource terraformResource, at int) {
	address := resource.Type + "." + resource.Name
	if t.pools[address] == nil {
		t.pools[address] = map[scalar]int{}
	}
	t.pools[address][resource.Index] = at
}

// finish gives a tag to the instance of its group with its own index, or to the only one. The others stay in the file, under the empty name.
func (t *tagging) finish(file *File) {
	for _, planned := range t.tags {
		instances := t.pools[planned.group]
		at, found := instances[planned.index]
		if len(instances) == 1 {
			at = first(slices.Collect(maps.Values(instances)))
			found = true
		}
		if !found {
			planned.addTo(file, nil)
			continue
		}
		tag := planned.Tag.value
		file.Pools[at].Tags = laidOver(with(nil, string(tag.Key), string(tag.Value)), file.Pools[at].Tags)
	}
}

// placeStrayTags gives the tags of unknown groups to the only group that a plan makes. If it makes several, each may get them.
func (f *File) placeStrayTags() {
	stray := f.GroupTags[""]
	delete(f.GroupTags, "")
	var planned []*Pool
	for i, pool := range f.Pools {
		if pool.ID == "" && (pool.Platform == EKS || pool.Platform == ASG) {
			planned = append(planned, &f.Pools[i])
		}
	}

	for _, pool := range planned {
		if len(planned) == 1 {
			pool.Tags = laidOver(stray, pool.Tags)
		} else if len(shareableTags(stray)) > 0 {
			pool.Unsimulated = append(pool.Unsimulated, Setting{Field: "an aws_autoscaling_group_tag whose group the plan does not tell", Bearing: OnNode})
		}
	}
}
