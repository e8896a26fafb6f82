package objects

import (
	"iter"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// decoded is the outcome for one object. One of entry, passedOver, postponed and problems is set; a Custom entry may be passed over too.
type decoded struct {
	entry *Entry
	// alike are the entries that came next, if there is no more to say of them than of this one.
	alike      []*Entry
	passedOver string
	// nameOnly stands for an object that is passed over without an entry.
	nameOnly *Entry
	// postponed has no kind of its own, and its list has not given one yet.
	postponed *manifest.Object
	problems  []manifest.Problem
	warnings  diag.List
	newest    time.Time
	// foreign marks a problem with something that does not claim to be a Kubernetes object.
	foreign bool
	// blank marks a piece with only comments.
	blank bool
	// listKinds are those of the lists that end here.
	listKinds []string
	// lost says why the source may lack objects.
	lost             string
	namespaceOmitted bool
	// large holds a pod's largeRequests.
	large map[v1.ResourceName]float64
}

// appendResult joins plain results, since all are held until their source has been read to the end.
func appendResult(results []decoded, next decoded) []decoded {
	if len(results) > 0 && next.isPlain() {
		if last := &results[len(results)-1]; last.isPlain() && last.namespaceOmitted == next.namespaceOmitted {
			last.alike = append(last.alike, next.entry)
			last.noteTime(metav1.NewTime(next.newest))
			return results
		}
	}
	return append(results, next)
}

// entries lists the entry, if there is one, and those alike.
func (d *decoded) entries() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		if d.entry != nil && yield(d.entry) {
			slices.Values(d.alike)(yield)
		}
	}
}

func (d *decoded) isPlain() bool {
	return d.entry != nil && d.passedOver == "" && d.lost == "" && len(d.problems)+len(d.warnings)+len(d.large) == 0
}

func (d *decoded) noteTime(t metav1.Time) {
	if t.After(d.newest) {
		d.newest = t.Time
	}
}
