package scheduler

import (
	"errors"
	"fmt"

	fwk "k8s.io/kube-scheduler/framework"
)

// listers is how a framework's plugins see the session that it is lent to.
type listers struct {
	session *session
	// claimCopies stand in for their originals during the PreFilter of DynamicResources.
	claimCopies claimCopies
}

func (l *listers) NodeInfos() fwk.NodeInfoLister       { return nodeLister{l} }
func (l *listers) StorageInfos() fwk.StorageInfoLister { return l }
func (l *listers) IsPVCUsedByPods(key string) bool     { return l.session.volumeInUse(key) }

type nodeLister struct{ *listers }

func (l nodeLister) List() ([]fwk.NodeInfo, error) { return l.session.nodeInfos(), nil }

func (l nodeLister) HavePodsWithAffinityList() ([]fwk.NodeInfo, error) {
	return l.having(fwk.NodeInfo.GetPodsWithAffinity), nil
}

func (l nodeLister) HavePodsWithRequiredAntiAffinityList() ([]fwk.NodeInfo, error) {
	return l.having(fwk.NodeInfo.GetPodsWithRequiredAntiAffinity), nil
}

func (l nodeLister) having(pods func(fwk.NodeInfo) []fwk.PodInfo) []fwk.NodeInfo {
	var found []fwk.NodeInfo
	for _, info := range l.session.nodeInfos() {
		if len(pods(info)) > 0 {
			found = append(found, info)
		}
	}
	return found
}

func (l nodeLister) Get(name string) (fwk.NodeInfo, error) {
	for _, info := range l.session.nodeInfos() {
		if info.Node().Name == name {
			return info, nil
		}
	}
	return nil, fmt.Errorf("node %q not found", name)
}

// The scheduler's own pod groups, for gang scheduling, play no part in a scale-up.

func (*listers) PodGroupStates() fwk.PodGroupStateLister { return noGangs[fwk.PodGroupState]{} }
func (*listers) PodGroups() fwk.PodGroupLister           { return noGangsLike(fwk.PodGroupLister.Get) }

type noGangs[T any] struct{}

// noGangsLike infers the type that a lister gets. Importing its package would break
// go mod tidy, which reads every file, in a module on another version of Kubernetes.
func noGangsLike[Lister, T any](func(Lister, string, string) (T, error)) noGangs[T] {
	return noGangs[T]{}
}

func (noGangs[T]) Get(_, _ string) (none T, err error) {
	return none, errors.New("gang scheduling is not simulated")
}

// noNominations is asked only for a node's nominated pods. There are none, since a preemptor is bound at once.
type noNominations struct{ fwk.PodNominator }

func (noNominations) NominatedPodsForNode(string) []fwk.PodInfo { return nil }
