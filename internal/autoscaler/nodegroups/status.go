package nodegroups

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Status is the part of the autoscaler's status that bears on a scale-up.
type Status struct {
	AutoscalerStatus string        `json:"autoscalerStatus"`
	NodeGroups       []groupStatus `json:"nodeGroups"`
}

type groupStatus struct {
	Name   string `json:"name"`
	Health struct {
		Status     string `json:"status,omitempty"`
		Target     *int32 `json:"cloudProviderTarget,omitempty"`
		MinSize    int32  `json:"minSize"`
		MaxSize    *int32 `json:"maxSize,omitempty"`
		NodeCounts struct {
			LongUnregistered int32 `json:"longUnregistered"`
		} `json:"nodeCounts,omitzero"`
	} `json:"health"`
	ScaleUp struct {
		Status      string `json:"status,omitempty"`
		BackoffInfo struct {
			ErrorCode    string `json:"errorCode,omitempty"`
			ErrorMessage string `json:"errorMessage,omitempty"`
		} `json:"backoffInfo,omitzero"`
	} `json:"scaleUp"`
}

// running is the status of an autoscaler that has looked for its groups.
const running = "Running"

var statusHeading = regexp.MustCompile(`(?m)^\s*(Cluster-autoscaler status at|autoscalerStatus:)`)

// StatusOf returns nil for a ConfigMap that is not the autoscaler's status.
func StatusOf(configMap *v1.ConfigMap) (*Status, error) {
	text := configMap.Data["status"]
	if !strings.HasSuffix(configMap.Name, "autoscaler-status") && !statusHeading.MatchString(text) {
		return nil, nil
	}
	status := &Status{}
	if textHeading.MatchString(text) {
		status.NodeGroups = parseTextStatus(text)
		if strings.Contains(text, "Cluster-wide:") {
			status.AutoscalerStatus = running
		}
	} else if err := yaml.Unmarshal([]byte(text), status); err != nil {
		return nil, errors.New("it is neither the autoscaler's YAML nor its older text")
	}
	for _, group := range status.NodeGroups {
		health := group.Health
		if group.Name == "" || min(health.MinSize, health.NodeCounts.LongUnregistered) < 0 || ptr.Deref(health.Target, 0) < 0 || ptr.Deref(health.MaxSize, 0) < 0 {
			return nil, errors.New("a node group has no name, or a negative size")
		}
	}
	return status, nil
}

var (
	textHeading = regexp.MustCompile(`(?m)^\s*(Cluster-autoscaler status at|Cluster-wide:|NodeGroups:)`)
	textLine    = regexp.MustCompile(`(?m)^\s*(Name|Health|ScaleUp):[ \t]+(\S.*)$`)
	textNumber  = regexp.MustCompile(`(\w+)=(\d{1,9})\b`)
)

// parseTextStatus reads what releases before 1.30 write. The lines before the first name are about the whole cluster.
func parseTextStatus(text string) []groupStatus {
	var groups []groupStatus
	for _, line := range textLine.FindAllStringSubmatch(text, -1) {
		heading := line[1]
		rest := strings.TrimSpace(line[2])
		word, _, _ := strings.Cut(rest, " ")
		switch last := len(groups) - 1; {
		case heading == "Name":
			groups = append(groups, groupStatus{Name: rest})
		case last < 0:
		case heading == "ScaleUp":
			groups[last].ScaleUp.Status = word
		default:
			numbers := map[string]*int32{"minSize": new(int32)}
			for _, pair := range textNumber.FindAllStringSubmatch(rest, -1) {
				number, _ := strconv.Atoi(pair[2]) // It is nine digits at most.
				numbers[pair[1]] = new(int32(number))
			}
			health := &groups[last].Health
			health.Status = word
			health.Target = numbers["cloudProviderTarget"]
			health.MinSize = *numbers["minSize"]
			health.MaxSize = numbers["maxSize"]
			health.NodeCounts.LongUnregistered = ptr.Deref(numbers["longUnregistered"], 0)
		}
	}
	return groups
}

func listStatus(f *finder) error {
	for configMap, entry := range objects.Each[*v1.ConfigMap](f.store) {
		switch status, err := StatusOf(configMap); {
		case err != nil:
			f.diagnostics.Add(entry.Diagnose(diag.AutoscalerDiffers, "data.status", "is ignored, because %v", err))
		case status == nil || !f.settings.Sees(entry, f.diagnostics):
		case len(status.NodeGroups) == 0 && status.AutoscalerStatus == running:
			f.complete = true
			f.foundNone = true
			f.diagnostics.Add(entry.Diagnose(diag.AutoscalerDiffers, "data.status", "lists no node groups, so the autoscaler grows none; check its --nodes and "+
				"--node-group-auto-discovery. A group that grows here is one that it has yet to find"))
		case len(status.NodeGroups) == 0:
			f.diagnostics.Add(entry.Diagnose(diag.AutoscalerDiffers, "data.status", "lists no node groups; the autoscaler is starting, or has found none"))
		default:
			f.complete = true
			for _, reported := range status.NodeGroups {
				reported.applyTo(f.group(reported.Name))
				if message := reported.ScaleUp.BackoffInfo.ErrorMessage; message != "" && reported.ScaleUp.Status == "Backoff" {
					f.diagnostics.Add(diag.CloudError.New(diag.NodeGroup(reported.Name),
						"node group %s is in backoff, and the cloud's error was: %s", reported.Name, message))
				}
			}
		}
	}
	return nil
}

func (s *groupStatus) applyTo(group *Group) {
	if s.Health.MaxSize != nil {
		group.MinSize = int(s.Health.MinSize)
		group.MaxSize = int(*s.Health.MaxSize)
		group.sized = true
	}
	if s.Health.Target != nil {
		group.target = new(int(*s.Health.Target))
	}
	group.Info.LongUnregistered = int(s.Health.NodeCounts.LongUnregistered)
	switch { // Backoff comes first, since only the status reports it; an unhealthy group also shows in its nodes.
	case s.ScaleUp.Status == "Backoff":
		group.Info.State = decision.StateBackoff
		group.Info.BackoffCode = s.ScaleUp.BackoffInfo.ErrorCode
	case s.Health.Status == "Unhealthy":
		group.Info.State = decision.StateUnhealthy
	default:
		group.Info.State = decision.StateReady
	}
}
