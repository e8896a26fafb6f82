package cloudfiles

import (
	"regexp"
	"slices"
	"strings"
)

// drawnSuffix is what Terraform adds to a name_prefix.
var drawnSuffix = regexp.MustCompile(`^-*[0-9a-f]{9,26}$`)

// MayHaveDrawn reports whether an Unnamed pool may run under that name.
func (p Pool) MayHaveDrawn(name string) bool {
	suffix, hasPrefix := strings.CutPrefix(name, p.Name)
	return p.Unnamed && hasPrefix && drawnSuffix.MatchString(suffix)
}

// Namesakes are those of Terraform's pools that an Unnamed pool may be, itself included.
func (p Pool) Namesakes(pools []Pool) (namesakes []Pool) {
	for _, other := range pools {
		sameName := other.Unnamed && other.Name == p.Name || p.MayHaveDrawn(other.Title())
		sameZone := !p.Zonal || slices.Equal(p.Zones, other.Zones)
		if other.Tool == Terraform && sameName && sameZone {
			namesakes = append(namesakes, other)
		}
	}
	return namesakes
}

// SharesItsName reports whether nothing tells an Unnamed pool from another of the pools.
func (p Pool) SharesItsName(pools []Pool) bool {
	if !p.Unnamed {
		return false
	}
	alike := slices.DeleteFunc(p.Namesakes(pools), func(other Pool) bool { return !other.Unnamed })
	return len(alike) > 1
}

// WithDrawnNames gives each Unnamed pool the name under which it runs, or makes a pool for each if there are several.
// A name that another of Terraform's pools has is that one's.
func WithDrawnNames(pools []Pool, live []string) (named []Pool) {
	isTaken := func(name string) bool {
		return slices.ContainsFunc(pools, func(pool Pool) bool { return pool.Tool == Terraform && pool.Name == name })
	}
	for _, pool := range pools {
		drawn := slices.DeleteFunc(slices.Clone(live), func(name string) bool { return !pool.MayHaveDrawn(name) || isTaken(name) })
		if len(drawn) == 0 || pool.SharesItsName(pools) {
			named = append(named, pool)
			continue
		}
		for _, name := range drawn {
			pool.Name = name
			pool.Unnamed = false
			pool.Prefixed = false
			named = append(named, pool)
		}
	}
	return named
}
