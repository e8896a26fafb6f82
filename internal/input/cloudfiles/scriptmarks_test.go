package cloudfiles

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
)

func TestReadMarks(t *testing.T) {
	taint := v1.Taint{Key: "k", Value: "v", Effect: v1.TaintEffectNoSchedule}
	for script, want := range map[string]*ScriptMarks{
		"kubelet --node-labels=a=1,b.io/c=2 --v=2":             {Labels: map[string]string{"a": "1", "b.io/c": "2"}},
		`ARGS='--register-with-taints "k=v:NoSchedule"'`:       {Taints: []v1.Taint{taint}},
		"--node-labels= PASSWORD=secret":                       nil,
		"--node-labels=a=$A":                                   nil,
		"if x; then --node-labels=a=1; else --node-labels=a=2": nil,
		"--register-with-taints=k=v:Never":                     nil,
	} {
		var setting Setting
		setting.readMarks(script)
		assert.Equal(t, want, setting.Marks, script)
		assert.Equal(t, want == nil, setting.unread != 0, script)
	}
}
