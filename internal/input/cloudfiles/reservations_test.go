package cloudfiles

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReservationsInAScript(t *testing.T) {
	type amounts = map[string]string
	kube := &Reservations{Kube: amounts{"cpu": "1", "memory": "1.5Gi"}}
	for script, want := range map[string]*Reservations{
		"bootstrap.sh --kube-reserved=cpu=1,pid=100,memory=1.5Gi --kube-reserved-cgroup=/k": kube,
		"kubeReserved:\n  cpu: 1 # More than the default.\n  memory: 1.5Gi\nport: 9":        kube,
		`jq '.kubeReserved = {"cpu": "1", "memory": "1.5Gi"}'`:                              kube,
		"[settings.kubernetes.kube-reserved]\ncpu = \"1\"\nmemory = \"1.5Gi\"":              kube,

		"--system-reserved cpu=1 --eviction-hard=memory.available<5%": {System: amounts{"cpu": "1"}, EvictionHard: amounts{"memory.available": "5%"}},
		"--kube-reserved=cpu=1,memory=${MEMORY}":                      {Kube: amounts{"cpu": "1"}, Unread: true},
		"a --kube-reserved=cpu=1 || b --kube-reserved=cpu=2":          {Kube: amounts{"cpu": "1"}, Unread: true},
		"--kube-reserved=$RESERVED":                                   {Unread: true},
		"--reserved-cpus=0-3":                                         {Unread: true},
		"--max-pods=9\n# --kube-reserved=cpu=1":                       {MaxPods: 9},
		"--use-max-pods false --kubelet-extra-args '--max-pods=20'":   {MaxPods: 20, KubeletsOwnLimit: true},
		"maxPods: 30\n[settings.kubernetes]\nmax-pods = 20":           {MaxPods: 30, MaxPodsUnread: true},
		"bootstrap.sh --use-max-pods false":                           {KubeletsOwnLimit: true},
		`sed 's/"maxPods":.*/"maxPods": 110,/'`:                       {MaxPods: 110},
		"yq '.maxPods = env(N)'":                                      {MaxPodsUnread: true},
		"maxPodsExpression: default_enis * 2":                         {MaxPodsUnread: true},
		"echo setting max-pods to the default":                        nil,
		"--max-pods=$(max-pods-calculator.sh)":                        {MaxPodsUnread: true},
		"cat eni-max-pods.txt # --max-pods=9":                         nil,
	} {
		assert.Equal(t, want, reservationsIn("UserData", script), script)
	}
}

func TestReservationsInABlock(t *testing.T) {
	block := map[string]any{"settings": map[string]any{"kube-reserved": map[string]any{"cpu": 2.0}}}
	assert.Equal(t, &Reservations{Kube: map[string]string{"cpu": "2"}}, reservationsIn("bottlerocket", block))
}

func TestPodsPerCoreIsALimitThatTheFileDoesNotTell(t *testing.T) {
	assert.Equal(t, &Reservations{MaxPodsUnread: true}, reservationsIn("podsPerCore", 4.0))
}

func TestAGivenLimitWinsOverTheKubeletsOwn(t *testing.T) {
	script := []Setting{{Reserves: &Reservations{KubeletsOwnLimit: true}}}
	assert.EqualValues(t, 110, Pool{Unsimulated: script}.reservations().MaxPods)
	assert.EqualValues(t, 250, Pool{Unsimulated: script, MaxPods: 250}.reservations().MaxPods)
}
