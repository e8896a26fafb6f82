package run

// Load is what --load did.
type Load struct {
	Factor float64 `json:"factor"`
	// Held are the targets that would have grown past their maximum.
	Held []HeldTarget `json:"held"`
}

// HeldTarget is a workload that wants more replicas than its HPA or ScaledObject allows.
type HeldTarget struct {
	Workload    string `json:"workload"`
	Wanted      int    `json:"wanted"`
	MaxReplicas int    `json:"maxReplicas"`
}

func (p *Prepared) load() *Load {
	if p.WhatIf.Load == 0 {
		return nil
	}
	load := &Load{Factor: p.WhatIf.Load}
	for _, target := range p.Source.Workloads.Autoscaled() {
		if target.IsHeld() {
			load.Held = append(load.Held, HeldTarget{Workload: target.String(), Wanted: target.Wanted, MaxReplicas: target.MaxReplicas})
		}
	}
	return load
}
