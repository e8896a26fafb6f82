// Package words puts counts, lists and amounts into English.
package words

import (
	"fmt"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Count is "1 pod" or "2 pods".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Some joins the first few names.
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Amount writes a quantity as a manifest would. Many bytes are rounded down to whole Mi, unless they are whole M.
func Amount(name v1.ResourceName, quantity resource.Quantity) string {
	const mebibyte = 1 << 20
	switch value := quantity.Value(); {
	case name == v1.ResourceCPU:
		return resource.NewMilliQuantity(quantity.MilliValue(), resource.DecimalSI).String()
	case !isBytes(name):
		return strconv.FormatInt(value, 10)
	case value%mebibyte != 0 && value%1e6 == 0:
		return resource.NewQuantity(value, resource.DecimalSI).String()
	case value >= 16*mebibyte:
		return resource.NewQuantity(value-value%mebibyte, resource.BinarySI).String()
	default:
		return resource.NewQuantity(value, resource.BinarySI).String()
	}
}

func isBytes(name v1.ResourceName) bool {
	return name == v1.ResourceMemory || name == v1.ResourceEphemeralStorage || strings.HasPrefix(string(name), v1.ResourceHugePagesPrefix)
}
