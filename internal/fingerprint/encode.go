// Package fingerprint turns the parts of an object that scheduling reads into
// bytes. Equal bytes mean equal content: these are encodings, not hashes, so
// there are no collisions. Every function appends to a buffer that the caller reuses.
package fingerprint

import (
	"cmp"
	"encoding/binary"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Proto is a Kubernetes API type. Their protobuf encoding sorts map keys, so it is canonical.
type Proto interface {
	Size() int
	MarshalToSizedBuffer([]byte) (int, error)
}

// Message appends a whole API object. A nil one equals an empty one.
func Message(buf []byte, m Proto) []byte {
	size := m.Size()
	if size == 0 {
		return Int(buf, 0)
	}
	buf = slices.Grow(Int(buf, size), size)
	end := len(buf) + size
	_, _ = m.MarshalToSizedBuffer(buf[len(buf):end]) // It cannot fail on a buffer of Size bytes.
	return buf[:end]
}

// List appends a list of API objects.
func List[T any, P interface {
	*T
	Proto
}](buf []byte, items []T) []byte {
	buf = Int(buf, len(items))
	for i := range items {
		buf = Message(buf, P(&items[i]))
	}
	return buf
}

// Int appends a number.
func Int(buf []byte, n int) []byte { return binary.AppendVarint(buf, int64(n)) }

// String appends text, with its length so that neighbours cannot run together.
func String(buf []byte, s string) []byte { return append(Int(buf, len(s)), s...) }

// Bool appends a flag.
func Bool(buf []byte, b bool) []byte {
	if b {
		return append(buf, 1)
	}
	return append(buf, 0)
}

// Labels appends a label set, leaving out the value of the key named blank.
func Labels(buf []byte, labels map[string]string, blank string) []byte {
	buf = Int(buf, len(labels))
	if len(labels) == 0 {
		return buf
	}
	for _, label := range sortedEntries(make([]entry[string, string], 0, 16), labels) {
		buf = String(buf, label.key)
		if label.key != blank {
			buf = String(buf, label.value)
		}
	}
	return buf
}

// resources appends amounts by value, so that 1Gi equals 1024Mi.
func resources(buf []byte, list v1.ResourceList) []byte {
	buf = Int(buf, len(list))
	if len(list) == 0 {
		return buf
	}
	cpu, hasCPU := list[v1.ResourceCPU]
	if memory, hasMemory := list[v1.ResourceMemory]; hasCPU && hasMemory && len(list) == 2 { // Most lists are these two, and need no sorting.
		return quantity(quantity(append(buf, 'c'), &cpu), &memory)
	}
	amounts := sortedEntries(make([]entry[v1.ResourceName, resource.Quantity], 0, 4), list)
	for i := range amounts {
		buf = quantity(String(append(buf, 'r'), string(amounts[i].key)), &amounts[i].value)
	}
	return buf
}

func quantity(buf []byte, amount *resource.Quantity) []byte {
	digits, exponent := amount.AsCanonicalBytes(buf)
	return Int(append(digits, 'e'), int(exponent))
}

type entry[K ~string, V any] struct {
	key   K
	value V
}

// sortedEntries fills scratch, which lives on the caller's stack.
func sortedEntries[K ~string, V any](scratch []entry[K, V], m map[K]V) []entry[K, V] {
	for key, value := range m {
		scratch = append(scratch, entry[K, V]{key, value})
	}
	if len(scratch) > 1 {
		slices.SortFunc(scratch, func(a, b entry[K, V]) int { return cmp.Compare(a.key, b.key) })
	}
	return scratch
}
