package objects_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func deviceObject(version, kind, spec string) string {
	return "{apiVersion: resource.k8s.io/" + version + ", kind: " + kind + ", metadata: {name: a}, spec: {" + spec + "}}"
}

func TestOldDeviceVersionsAreReadAsV1(t *testing.T) {
	for name, c := range map[string]struct{ kind, v1beta1, v1 string }{
		"a class stays as it is": {
			kind:    "DeviceClass",
			v1beta1: "selectors: [{cel: {expression: 'true'}}]",
			v1:      "selectors: [{cel: {expression: 'true'}}]",
		},
		"a device's fields leave basic": {
			kind:    "ResourceSlice",
			v1beta1: "nodeName: a, devices: [{name: a, basic: {capacity: {memory: {value: 40Gi}}}}]",
			v1:      "nodeName: a, devices: [{name: a, capacity: {memory: {value: 40Gi}}}]",
		},
		"false means unset": {
			kind:    "ResourceSlice",
			v1beta1: "nodeName: a, allNodes: false",
			v1:      "nodeName: a",
		},
		"a request's fields go under exactly": {
			kind:    "ResourceClaim",
			v1beta1: "devices: {requests: [{name: a, deviceClassName: gpu, count: 2}]}",
			v1:      "devices: {requests: [{name: a, exactly: {deviceClassName: gpu, count: 2}}]}",
		},
		"alternatives stay as they are": {
			kind:    "ResourceClaimTemplate",
			v1beta1: "spec: {devices: {requests: [{name: a, firstAvailable: [{name: b, deviceClassName: gpu}]}]}}",
			v1:      "spec: {devices: {requests: [{name: a, firstAvailable: [{name: b, deviceClassName: gpu}]}]}}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := read(t, deviceObject("v1beta1", c.kind, c.v1beta1))
			require.NoError(t, err)
			want, err := read(t, deviceObject("v1", c.kind, c.v1))
			require.NoError(t, err)
			assert.Equal(t, want.Entries[0].Object, got.Entries[0].Object)
		})
	}
}

func TestAWrongValueInAnOldDeviceIsNamedAsItIsWritten(t *testing.T) {
	_, err := read(t, deviceObject("v1beta1", "ResourceSlice", "devices: [{name: a, basic: {attributes: {big: {bool: 7}}}}]"))
	assert.ErrorContains(t, err, "spec.devices[0].basic.attributes.big.bool: must be true or false")
}

func TestAnUnknownKindOfAnOldDeviceVersionIsPassedOver(t *testing.T) {
	_, err := read(t, deviceObject("v1beta1", "Unheard", ""))
	assert.NoError(t, err)
}
