package cloudfiles

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// Setting is a field that is set, may change the answer, and is not simulated. Of its value, only what it reserves, and its marks, are kept.
type Setting struct {
	Field    string        `json:"field"`
	Bearing  Bearing       `json:"bearing"`
	Reserves *Reservations `json:"reserves,omitzero"`
	Marks    *ScriptMarks  `json:"marks,omitzero"`

	// digest tells two values apart. It is 0 in a capture, whose value may have been any other.
	digest uint64
	// unread tells them apart by what neither Reserves nor Marks has. It is 0 if they have all.
	unread uint64
}

// Bearing is the part of the answer that a Setting may change.
type Bearing string

// The bearings.
const (
	// OnGrowth may keep nodes from coming, or pods from starting on them.
	OnGrowth Bearing = "growth"
	// OnSizes makes a group's sizes count something other than nodes.
	OnSizes Bearing = "sizes"
	// OnNode changes a node's resources, labels or taints, so a live node shows all that it does.
	OnNode Bearing = "node"
	// OnNewNode may do so too, and no live node shows it, since a plan does not know its value yet.
	OnNewNode Bearing = "newNode"
	// OnLabels is a script that only labels its node. The autoscaler goes by the group's tags, so only a change to it counts.
	OnLabels Bearing = "labels"
	// Changed is any field, even one that is read, by which a change makes new nodes other than the live ones.
	Changed Bearing = "changed"
	// SmallerDisk is such a field that bears only on pods which ask for ephemeral storage.
	SmallerDisk Bearing = "smallerDisk"
	OnScaleDown Bearing = "scaleDown"
	// Unlisted is a field that no table has.
	Unlisted Bearing = "unlisted"
)

// table sorts the fields of one object. Each string lists names, which match as they do in decoding.
type table struct {
	read, harmless string
	// flags maps fields to the autoscaler's flags that take their values.
	flags       map[string]string
	unsimulated []unsimulated
	blocks      map[string]*table
}

// unsimulated is a row of fields that bear on the answer.
type unsimulated struct {
	names   string
	bearing Bearing
	// unless lists the values that change nothing.
	unless string
	// script is for a field that counts only if it mentions what the kubelet leaves for pods.
	script bool
}

var (
	kubeletWords = regexp.MustCompile(`(?i)max[-_]?pods|(kube|system)-?reserved|reserved-?(system)?cpus|with-?taints|node-taints|eviction-?hard`)
	labelWords   = regexp.MustCompile(`(?i)node-?labels`)
)

// survey is what a table finds in an object.
type survey struct {
	settings []Setting
	flags    []string
}

func (t *table) survey(text []byte) survey {
	var value any
	_ = json.Unmarshal(text, &value, options) // It has been decoded once already.
	var s survey
	s.visit(t, value, "")
	return s
}

// visit takes a list for each of its items, since Terraform writes a block as one.
func (s *survey) visit(t *table, value any, prefix string) {
	for _, item := range itemsOf(value) {
		object, _ := item.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(object)) {
			s.visitField(t, name, object[name], prefix+name)
		}
	}
}

func (s *survey) visitField(t *table, name string, value any, path string) {
	if flag, found := rowOf(t.flags, name); found {
		s.addFlag(flag, value)
		return
	}
	if block, found := rowOf(t.blocks, name); found {
		s.visit(block, value, path+".")
		return
	}

	bearing := Unlisted
	at := slices.IndexFunc(t.unsimulated, func(row unsimulated) bool { return lists(row.names, name) })
	isScript := at >= 0 && t.unsimulated[at].script
	switch {
	case at >= 0 && t.unsimulated[at].holdsFor(value):
		bearing = t.unsimulated[at].bearing
	case isScript && mentions(labelWords, textOf(value)):
		bearing = OnLabels
	case at >= 0, isUnset(value), lists(t.read, name), lists(t.harmless, name):
		return
	}
	setting := Setting{Field: path, Bearing: bearing, digest: maphash.String(digestSeed, textOf(value))}
	shapesNode := bearing == OnNode || bearing == OnLabels
	if shapesNode {
		setting.readNode(name, value, isScript)
	}
	if known := slices.IndexFunc(s.settings, func(setting Setting) bool { return setting.Field == path }); known >= 0 {
		s.settings[known].digest += setting.digest
		if shapesNode { // Only the first value is read.
			s.settings[known].unread += setting.digest
		}
		return
	}
	s.settings = append(s.settings, setting)
}

// readNode finds what the field's value does to a node.
func (s *Setting) readNode(name string, value any, isScript bool) {
	if s.Bearing == OnNode {
		s.Reserves = reservationsIn(name, value)
	}
	switch {
	case isScript:
		s.readMarks(value)
	case s.Reserves == nil:
		s.unread = s.digest
	}
}

var digestSeed = maphash.MakeSeed()

// addFlag repeats the flag for a list.
func (s *survey) addFlag(flag string, value any) {
	for _, item := range itemsOf(value) {
		if item != nil && item != "" {
			s.flags = append(s.flags, "--"+flag+"="+textOf(item))
		}
	}
}

func (u unsimulated) holdsFor(value any) bool {
	text := textOf(value)
	switch {
	case isUnset(value): // For a switch that is on by default, false is a setting.
		return value == false && u.unless == "true"
	case u.script:
		return mentions(kubeletWords, text)
	}
	return !lists(u.unless, text)
}

func mentions(words *regexp.Regexp, script string) bool {
	return words.MatchString(script) || words.Match(decodedUserData(script))
}

// mostUserData is far above what the 16 KiB that EC2 takes would unpack to.
const mostUserData = 1 << 20

// decodedUserData undoes base64, and the gzip that cloud-init takes too. It is empty for any other script.
func decodedUserData(text string) []byte {
	decoded, _ := base64.StdEncoding.DecodeString(text)
	unzipper, err := gzip.NewReader(bytes.NewReader(decoded))
	if err != nil {
		return decoded
	}
	unzipped, _ := io.ReadAll(io.LimitReader(unzipper, mostUserData)) // What comes before a fault will do.
	return unzipped
}

func rowOf[T any](rows map[string]T, name string) (row T, found bool) {
	for names, row := range rows {
		if lists(names, name) {
			return row, true
		}
	}
	return row, false
}

var separators = strings.NewReplacer("_", "", "-", "")

func lists(names, name string) bool {
	name = separators.Replace(name)
	for listed := range strings.FieldsSeq(names) {
		if strings.EqualFold(separators.Replace(listed), name) {
			return true
		}
	}
	return false
}

// isUnset covers the zeros and the empty blocks with which Terraform and az fill in what nobody has set.
func isUnset(value any) bool {
	isSet := func(value any) bool { return !isUnset(value) }
	switch value := value.(type) {
	case []any:
		return !slices.ContainsFunc(value, isSet)
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), isSet)
	}
	return value == nil || value == false || value == "" || value == 0.0 || value == "0"
}

func itemsOf(value any) []any {
	if items, is := value.([]any); is {
		return items
	}
	return []any{value}
}

func textOf(value any) string {
	if number, is := value.(float64); is {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
