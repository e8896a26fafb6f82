package cloudfiles

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
)

// taintList is written as a list of objects, a list of KEY=VALUE:EFFECT, or a map from keys to VALUE:EFFECT.
type taintList []v1.Taint

func (l *taintList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '{' {
		var byKey scalars
		err := json.UnmarshalDecode(decoder, &byKey)
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			*l = append(*l, ParseTaint(key+"="+string(byKey[key])))
		}
		return err
	}
	var list []taint
	err := json.UnmarshalDecode(decoder, &list)
	for _, t := range list {
		*l = append(*l, v1.Taint(t))
	}
	return err
}

type taint v1.Taint

// effects are as EKS and GKE spell them.
var effects = map[string]v1.TaintEffect{
	"NO_SCHEDULE": v1.TaintEffectNoSchedule, "NO_EXECUTE": v1.TaintEffectNoExecute, "PREFER_NO_SCHEDULE": v1.TaintEffectPreferNoSchedule,
}

func (t *taint) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '"' {
		var text string
		err := json.UnmarshalDecode(decoder, &text)
		*t = taint(ParseTaint(text))
		return err
	}
	var parts struct{ Key, Value, Effect scalar }
	err := json.UnmarshalDecode(decoder, &parts)
	*t = taint{Key: string(parts.Key), Value: string(parts.Value), Effect: v1.TaintEffect(parts.Effect)}
	if effect, found := effects[string(parts.Effect)]; found {
		t.Effect = effect
	}
	return err
}

// ParseTaint reads KEY=VALUE:EFFECT, of which only the key must be there.
func ParseTaint(text string) v1.Taint {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	return v1.Taint{Key: key, Value: value, Effect: v1.TaintEffect(effect)}
}
