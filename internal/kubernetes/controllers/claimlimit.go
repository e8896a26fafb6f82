package controllers

import "github.com/scaleupsim/scaleupsim/internal/limits"

// maxClaims is how many claims for volumes and devices the controllers may make. Each costs as much as several pods.
const maxClaims = 150_000

// withinClaimLimit fails the Manager if it is false. It names the controller that is about to make a pod.
func (m *Manager) withinClaimLimit(c *controller) bool {
	if m.err == nil && m.claimsMade > maxClaims {
		m.err = limits.Errorf("%s %s: its pods take the input past the limit of %d claims for volumes and devices", c.kind, c, maxClaims)
	}
	return m.err == nil
}
