package scheduler

import "hash/maphash"

// labelBits is a Bloom filter of labels. It rules out most nodes for a nodeSelector without a look at their labels.
type labelBits [2]uint64

// labelSeed differs from run to run, which changes only how many nodes get that look.
var labelSeed = maphash.MakeSeed()

func (b *labelBits) add(key, value string) {
	hash := maphash.Comparable(labelSeed, [2]string{key, value})
	b[0] |= 1 << (hash % 64)
	b[1] |= 1 << (hash / 64 % 64)
}

// mayHave is false only if some label of the others is surely missing.
func (b labelBits) mayHave(others labelBits) bool { return others[0]&^b[0]|others[1]&^b[1] == 0 }
