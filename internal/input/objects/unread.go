package objects

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// These match JSON pointers. An annotation under a domain of Kubernetes, or ours, may be read.
var (
	unreadField = regexp.MustCompile(`/metadata/(annotations/|(managedFields|finalizers|generation|resourceVersion|selfLink)\b)` +
		`|^/status/(nodeInfo|images|addresses|daemonEndpoints|volumes\w+|runtimeHandlers|features|config|(host|pod)IPs?|startTime|qosClass|message|reason|loadBalancer|observedGeneration)\b` +
		`|^/status/conditions/\d+/(last(Heartbeat|Probe|Update)Time|observedGeneration|message|reason)` +
		`|ontainerStatuses/\d+/(\w+ID|image|state|lastState|restartCount|started|ready|user|volumeMounts)\b` +
		`|ontainers/\d+/(image\w*|env\w*|command|args|workingDir|\w+Probe|lifecycle|securityContext|terminationMessage\w+|stdin\w*|tty|resizePolicy)\b` +
		`|ontainers/\d+/(volumeMounts/\d+/(readOnly|mountPath|mountPropagation|subPath\w*)|ports/\d+/(name|containerPort))\b` +
		`|/spec/(securityContext|imagePullSecrets|serviceAccount\w*|automountServiceAccountToken|dns\w+|host(name|Aliases)|subdomain|enableServiceLinks|terminationGracePeriodSeconds)\b` +
		`|/spec/volumes/\d+/(configMap|secret|projected|downwardAPI|emptyDir|hostPath)\b` +
		`|^/spec/(ports|type|clusterIPs?|(external|loadBalancer|sessionAffinity|ipFamil)\w*|publishNotReadyAddresses)\b` +
		`|^/spec/(podCIDRs?|revisionHistoryLimit|progressDeadlineSeconds|ttlSecondsAfterFinished|\w+JobsHistoryLimit)\b` +
		`|^/(parameters|description|mountOptions)\b`)
	readAnnotation = regexp.MustCompile(`/annotations/([^/]*(kubernetes|k8s)\.io|scaleupsim)~1`)
)

// Each wrong value costs one more decoding of its object.
const maxWrongValues = 100

// unmarshalAroundUnread only warns of a wrong type in a field that scheduling never reads.
func (in *inspection) unmarshalAroundUnread(text []byte, object any, options ...json.Options) error {
	for wrong := 0; ; wrong++ {
		reflect.ValueOf(object).Elem().SetZero()
		err := json.Unmarshal(text, object, options...)
		semantic, ok := errors.AsType[*json.SemanticError](err)
		if !ok || wrong == maxWrongValues || errors.Is(err, json.ErrUnknownName) ||
			!unreadField.MatchString(string(semantic.JSONPointer)) || readAnnotation.MatchString(string(semantic.JSONPointer)) {
			return err
		}
		var whole any
		if kubejson.Unmarshal(text, &whole) != nil {
			return err
		}
		wantsText := semantic.GoType != nil && semantic.GoType.Kind() == reflect.String
		text, _ = kubejson.Marshal(mend(whole, slices.Collect(semantic.JSONPointer.Tokens()), wantsText)) // It was JSON a moment ago.
		field, message := DescribeError(err)
		in.warnOfInvalid(field, message+" (scheduling does not read it)")
	}
}

// mend makes a value null, or text where that is wanted, so that a change to it still counts as a changed template.
func mend(value any, path []string, wantsText bool) any {
	if len(path) == 1 && path[0] == "containerPort" { // Its number counts after all, with hostNetwork.
		port := value.(map[string]any)
		port[path[0]], _ = strconv.Atoi(fmt.Sprint(port[path[0]]))
		return port
	}
	if len(path) == 0 {
		if text, err := kubejson.Marshal(value); wantsText && err == nil {
			return string(text)
		}
		return nil
	}
	switch parent := value.(type) {
	case map[string]any:
		parent[path[0]] = mend(parent[path[0]], path[1:], wantsText)
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(parent) {
			parent[i] = mend(parent[i], path[1:], wantsText)
		}
	}
	return value
}
