package cloudfiles

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// kubeletConfig is eksctl's kubeletExtraConfig, and kOps' kubelet.
type kubeletConfig struct {
	MaxPods                      int32
	KubeReserved, SystemReserved scalars
	EvictionHard                 thresholds
	NodeLabels                   scalars
	Taints, RegisterWithTaints   taintList
}

// pool has what the kubelet sets, for a pool to inherit.
func (k kubeletConfig) pool() Pool {
	return Pool{
		MaxPods: k.MaxPods, KubeReserved: k.KubeReserved.texts(), SystemReserved: k.SystemReserved.texts(), EvictionHard: scalars(k.EvictionHard).texts(),
		Labels: k.NodeLabels.texts(), Taints: either(k.Taints, k.RegisterWithTaints),
	}
}

// thresholds are written as a map, or as the flag's SIGNAL<AMOUNT,…
type thresholds scalars

func (t *thresholds) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*scalars)(t))
	}
	var text string
	err := json.UnmarshalDecode(decoder, &text)
	*t = thresholds{}
	for threshold := range strings.SplitSeq(text, ",") {
		if signal, amount, found := strings.Cut(threshold, "<"); found {
			(*t)[strings.TrimSpace(signal)] = scalar(strings.TrimSpace(amount))
		}
	}
	return err
}
