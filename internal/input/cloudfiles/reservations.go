package cloudfiles

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Reservations are what a kubelet keeps from pods, and how many it runs. The maps are as a Pool's.
type Reservations struct {
	Kube         map[string]string `json:"kube,omitempty"`
	System       map[string]string `json:"system,omitempty"`
	EvictionHard map[string]string `json:"evictionHard,omitempty"`
	// Unread means that there is more, in a form that does not tell the amount.
	Unread bool `json:"unread,omitzero"`

	MaxPods int32 `json:"maxPods,omitzero"`
	// MaxPodsUnread means that the limit is computed, by a script or from the cores.
	MaxPodsUnread bool `json:"maxPodsUnread,omitzero"`
	// KubeletsOwnLimit is set by --use-max-pods false, which switches off that of the instance type.
	KubeletsOwnLimit bool `json:"kubeletsOwnLimit,omitzero"`

	// digest tells apart the fields that are unread.
	digest uint64
}

func (r Reservations) reservesAs(other Reservations) bool {
	sameAmounts := maps.Equal(r.Kube, other.Kube) && maps.Equal(r.System, other.System) && maps.Equal(r.EvictionHard, other.EvictionHard)
	return sameAmounts && r.Unread == other.Unread && (!r.Unread || r.digest == other.digest)
}

func (r Reservations) limitsAs(other Reservations) bool {
	return r.MaxPods == other.MaxPods && r.MaxPodsUnread == other.MaxPodsUnread && (!r.MaxPodsUnread || r.digest == other.digest)
}

// limitTo keeps the lowest limit, since nothing tells which of several fields the kubelet goes by. 0 is none.
func (r *Reservations) limitTo(pods int32) {
	if pods > 0 && (r.MaxPods == 0 || pods < r.MaxPods) {
		r.MaxPods = pods
	}
}

func (p Pool) reservations() Reservations {
	all := Reservations{Kube: p.KubeReserved, System: p.SystemReserved, EvictionHard: p.EvictionHard, MaxPods: p.MaxPods}
	for _, setting := range p.Unsimulated {
		own := setting.Reserves
		if own == nil {
			continue
		}
		all.Kube = laidOver(all.Kube, own.Kube)
		all.System = laidOver(all.System, own.System)
		all.EvictionHard = laidOver(all.EvictionHard, own.EvictionHard)
		all.limitTo(own.MaxPods)
		all.Unread = all.Unread || own.Unread
		all.MaxPodsUnread = all.MaxPodsUnread || own.MaxPodsUnread
		if own.Unread || own.MaxPodsUnread {
			all.digest += setting.digest
		}
		all.KubeletsOwnLimit = all.KubeletsOwnLimit || own.KubeletsOwnLimit
	}
	if all.KubeletsOwnLimit && all.MaxPods == 0 {
		all.MaxPods = kubeletsOwnLimit
	}
	return all
}

// reservingFields give, for a field's value, the kubelet's flag that does the same.
var reservingFields = map[string]func(value string) string{
	"cpuReservedMillicore": func(value string) string { return "--kube-reserved=cpu=" + value + "m" },
	"memoryReservedMib":    func(value string) string { return "--kube-reserved=memory=" + value + "Mi" },
	"podsPerCore":          func(string) string { return "--max-pods=$computed" },
	"reservedSystemCpus":   func(string) string { return "--reserved-cpus" },
}

// A script has them as flags, YAML, JSON or TOML, which differ only in the punctuation between the words.
const reservedPair = `[^\w$]+(cpu|memory|ephemeral-storage|pid|\w+\.available|\w+\.inodesFree)[^\w$.]+([\w$.%]+)`

var (
	reservationIn  = regexp.MustCompile(`(?i)((?:kube|system)-?reserved|eviction-?hard|reserved-?(?:system)?cpus)(-?cgroup)?((?:` + reservedPair + `)*)`)
	reservedPairIn = regexp.MustCompile(reservedPair)
	podLimitIn     = regexp.MustCompile(`(?i)(use-|\$\{?)?max-?pods(expression)?([\s"'\\=:]+)(\d{1,6}\b|false|\.\*|\[|[$\x60{])?`)
	commentIn      = regexp.MustCompile(`(?m)(^|\s)#.*`)
	// Only these keys and amounts are kept, so no other part of a script can reach a capture.
	keptKey     = regexp.MustCompile(`^(cpu|memory|ephemeral-storage|memory\.available|nodefs\.available)$`)
	plainAmount = regexp.MustCompile(`^\d{1,12}(\.\d{1,6})?([KMGT]i|[mkMGT%])?$`)
)

// reservationsIn is nil for a field that reserves nothing and sets no pod limit.
func reservationsIn(name string, value any) *Reservations {
	if asFlag, found := rowOf(reservingFields, name); found {
		value = asFlag(strings.Join(textsIn(value), "\n"))
	}
	text := scriptIn(value)

	var r Reservations
	for _, parts := range reservationIn.FindAllStringSubmatch(text, -1) {
		if isCgroup := parts[2] != ""; !isCgroup {
			r.read(parts[1], parts[3])
		}
	}
	r.readPodLimit(text)
	if r.reservesAs(Reservations{}) && r.limitsAs(Reservations{}) && !r.KubeletsOwnLimit {
		return nil
	}
	return &r
}

// kubeletsOwnLimit holds where nothing gives another.
const kubeletsOwnLimit = 110

func (r *Reservations) readPodLimit(script string) {
	for _, parts := range podLimitIn.FindAllStringSubmatch(script, -1) {
		prefix := parts[1]
		isExpression := parts[2] != ""
		isAssigned := strings.ContainsAny(parts[3], "=:")
		value := parts[4]
		pods, err := strconv.ParseInt(value, 10, 32)
		switch {
		case strings.EqualFold(prefix, "use-"):
			r.KubeletsOwnLimit = r.KubeletsOwnLimit || value == "false"
		case prefix != "": // It reads a variable of that name.
		case value == "" && !isAssigned: // It only speaks of the limit.
		case value == ".*" || value == "[": // It is a pattern, as for sed.
		case isExpression || err != nil:
			r.MaxPodsUnread = true
		case r.MaxPods != 0 && r.MaxPods != int32(pods): // The script has branches.
			r.MaxPodsUnread = true
		default:
			r.MaxPods = int32(pods)
		}
	}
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

// scriptIn is the text of a field, decoded and without comments.
func scriptIn(value any) string {
	text := strings.Join(textsIn(value), "\n")
	text += "\n" + string(decodedUserData(text))
	return commentIn.ReplaceAllString(text, "")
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
