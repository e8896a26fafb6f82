package cloudfiles

import "slices"

// Move is where a pool starts nodes before a change, and after it.
type Move struct {
	From Place `json:"from"`
	To   Place `json:"to"`
}

// Place has what a pool's file tells of its zones and its subnets.
type Place struct {
	Zones   []string `json:"zones,omitempty"`
	Subnets []string `json:"subnets,omitempty"`
}

// moveOf compares a pool with its later versions. It is nil if no zone can be lost.
func moveOf(pool Pool, later []Pool) *Move {
	m := &Move{From: Place{pool.Zones, pool.Subnets}}
	for _, other := range later {
		m.To.Zones = append(m.To.Zones, other.Zones...)
		m.To.Subnets = append(m.To.Subnets, other.Subnets...)
	}
	tellsZones := len(m.To.Zones) > 0 || pool.Platform == AKS // Elsewhere, a pool without zones has those of its cluster.
	if len(without(m.From.Subnets, m.To.Subnets)) > 0 || tellsZones && len(without(m.From.Zones, m.To.Zones)) > 0 {
		return m
	}
	return nil
}

// LostZones is not told if the zones of one side are not known.
func (m Move) LostZones(subnetZones map[string]string) (zones []string, told bool) {
	before := m.From.zonesIn(subnetZones)
	after := m.To.zonesIn(subnetZones)
	if len(before) == 0 || len(after) == 0 {
		return nil, false
	}
	return without(before, after), true
}

// zonesIn is empty unless all are known.
func (p Place) zonesIn(subnetZones map[string]string) (zones []string) {
	if len(p.Zones) > 0 {
		return p.Zones
	}
	for _, subnet := range p.Subnets {
		zone := subnetZones[subnet]
		if zone == "" {
			return nil
		}
		if !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	return zones
}
