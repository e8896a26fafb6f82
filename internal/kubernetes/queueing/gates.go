package queueing

import (
	"fmt"
	"strconv"
	"strings"
)

const validationRulesGate = "AdmissionCheckValidationRules"

// Gates are the feature gates of Kueue that can be simulated.
type Gates struct {
	// AdmissionCheckValidationRules lets a check restrict its use through its status conditions.
	AdmissionCheckValidationRules bool
}

// ParseGates reads the NAME=BOOL values of --kueue-feature-gates. The last value wins.
func ParseGates(values []string) (Gates, error) {
	var gates Gates
	for _, value := range values {
		name, setting, _ := strings.Cut(value, "=")
		on, err := strconv.ParseBool(strings.TrimSpace(setting))
		name = strings.TrimSpace(name)
		switch {
		case strings.TrimSpace(value) == "":
		case name != validationRulesGate:
			return Gates{}, fmt.Errorf("--kueue-feature-gates: unknown gate %q: only %s is simulated", name, validationRulesGate)
		case err != nil:
			return Gates{}, fmt.Errorf("--kueue-feature-gates: %q: want %s=true or %s=false", value, name, name)
		default:
			gates.AdmissionCheckValidationRules = on
		}
	}
	return gates, nil
}
