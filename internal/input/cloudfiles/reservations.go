package cloudfiles

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Reservations are what a kubelet keeps from pods. The maps are as a Pool's.
type Reservations struct {
	Kube         map[string]string `json:"kube,omitempty"`
	System       map[string]string `json:"system,omitempty"`
	EvictionHard map[string]string `json:"evictionHard,omitempty"`
	// Unread means that there is more, in a form that does not tell the amount.
	Unread bool `json:"unread,omitzero"`

	// digest tells apart the fields that are unread.
	digest uint64
}

// ReservationChange has those of a pool before and after a change.
type ReservationChange struct {
	Before Reservations `json:"before"`
	After  Reservations `json:"after"`
}

// ChangedReservations is nil if they stay, or if the files are of two formats.
func ChangedReservations(before, after Pool) *ReservationChange {
	was := before.reservations()
	is := after.reservations()
	if !before.hasFormatOf(after) || was.equal(is) {
		return nil
	}
	return &ReservationChange{Before: was, After: is}
}

func (r Reservations) equal(other Reservations) bool {
	sameAmounts := maps.Equal(r.Kube, other.Kube) && maps.Equal(r.System, other.System) && maps.Equal(r.EvictionHard, other.EvictionHard)
	return sameAmounts && r.Unread == other.Unread && r.digest == other.digest
}

func (p Pool) reservations() Reservations {
	all := Reservations{Kube: p.KubeReserved, System: p.SystemReserved, EvictionHard: p.EvictionHard}
	for _, setting := range p.Unsimulated {
		own := setting.Reserves
		if own == nil {
			continue
		}
		all.Kube = laidOver(all.Kube, own.Kube)
		all.System = laidOver(all.System, own.System)
		all.EvictionHard = laidOver(all.EvictionHard, own.EvictionHard)
		if own.Unread {
			all.Unread = true
			all.digest += setting.digest
		}
	}
	return all
}

// reservingFields give, for a field's value, the kubelet's flag that does the same.
var reservingFields = map[string]func(value string) string{
	"cpuReservedMillicore": func(value string) string { return "--kube-reserved=cpu=" + value + "m" },
	"memoryReservedMib":    func(value string) string { return "--kube-reserved=memory=" + value + "Mi" },
	"reservedSystemCpus":   func(string) string { return "--reserved-cpus" },
}

// A script has them as flags, YAML, JSON or TOML, which differ only in the punctuation between the words.
const reservedPair = `[^\w$]+(cpu|memory|ephemeral-storage|pid|\w+\.available|\w+\.inodesFree)[^\w$.]+([\w$.%]+)`

var (
	reservationIn  = regexp.MustCompile(`(?i)((?:kube|system)-?reserved|eviction-?hard|reserved-?(?:system)?cpus)(-?cgroup)?((?:` + reservedPair + `)*)`)
	reservedPairIn = regexp.MustCompile(reservedPair)
	commentIn      = regexp.MustCompile(`(?m)(^|\s)#.*`)
	// Only these keys and amounts are kept, so no other part of a script can reach a capture.
	keptKey     = regexp.MustCompile(`^(cpu|memory|ephemeral-storage|memory\.available|nodefs\.available)$`)
	plainAmount = regexp.MustCompile(`^\d{1,12}(\.\d{1,6})?([KMGT]i|[mkMGT%])?$`)
)

// reservationsIn is nil for a field that reserves nothing.
func reservationsIn(name string, value any) *Reservations {
	text := strings.Join(textsIn(value), "\n")
	if asFlag, found := rowOf(reservingFields, name); found {
		text = asFlag(text)
	}
	text += "\n" + string(decodedUserData(text))

	var r Reservations
	for _, parts := range reservationIn.FindAllStringSubmatch(commentIn.ReplaceAllString(text, ""), -1) {
		if isCgroup := parts[2] != ""; !isCgroup {
			r.read(parts[1], parts[3])
		}
	}
	if r.equal(Reservations{}) {
		return nil
	}
	return &r
}

func (r *Reservations) read(name, pairs string) {
	byName := map[string]*map[string]string{"kubeReserved": &r.Kube, "systemReserved": &r.System, "evictionHard": &r.EvictionHard}
	amounts, found := rowOf(byName, name)
	if !found || pairs == "" {
		r.Unread = true
		return
	}
	for _, pair := range reservedPairIn.FindAllStringSubmatch(pairs, -1) {
		key := pair[1]
		amount := pair[2]
		earlier, isRepeated := (*amounts)[key]
		switch {
		case !keptKey.MatchString(key):
		case !plainAmount.MatchString(amount), isRepeated && earlier != amount: // A variable, or the branches of a script.
			r.Unread = true
		default:
			*amounts = with(*amounts, key, amount)
		}
	}
}

// textsIn lists the keys and the values of a field, each key before its value.
func textsIn(value any) (texts []string) {
	for _, item := range itemsOf(value) {
		object, isObject := item.(map[string]any)
		if !isObject {
			texts = append(texts, textOf(item))
		}
		for _, key := range slices.Sorted(maps.Keys(object)) {
			texts = append(texts, key)
			texts = append(texts, textsIn(object[key])...)
		}
	}
	return texts
}
