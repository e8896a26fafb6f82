package timeline

import (
	"context"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// bookingTime is how long the autoscaler keeps room for a ProvisioningRequest. All are answered by the start of a run.
const bookingTime = 10 * time.Minute

// unconsumedBookings are the requests' pods that hold room, and that nobody has made.
func (s *Simulation) unconsumedBookings() []*v1.Pod {
	var pods []*v1.Pod
	for _, request := range s.history.Source().Requests {
		if !s.isBooked(request) {
			continue
		}
		for _, pod := range request.Pods {
			name := kube.NameOf(pod)
			if !s.plane.moved[name] && s.cluster.Pods.Get(name) == nil {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

func (s *Simulation) isBooked(request *provisioning.Request) bool {
	met := func(answer provisioning.Answer) bool { return answer.Request == request.Name && answer.Provisioned }
	return s.options.ProvisioningRequests && (request.Provisioned || slices.ContainsFunc(s.history.Setup.answers, met))
}

func (s *Simulation) expireBookings(context.Context) error {
	if s.now < bookingTime {
		return nil
	}
	if pods := s.unconsumedBookings(); len(pods) > 0 {
		s.plane.noteMoved(pods...)
		s.viewOutdated = true
	}
	return nil
}

// awaitsBookings reports whether scale-down may find more nodes unneeded once those have expired.
func (s *Simulation) awaitsBookings() bool {
	return s.down.planner != nil && len(s.unconsumedBookings()) > 0
}
