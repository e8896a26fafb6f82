package cluster

import (
	"iter"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Object is a pointer to a Kubernetes object.
type Object interface {
	comparable
	metav1.Object
	runtime.Object
}

// List holds the objects of one kind. Each keeps its position, which follows the order in which they came.
type List[T Object] struct {
	state *State
	// objects has nil where one was removed. Until the list is changed, it is the input's own slice.
	objects []T
	changed bool
	removed int
	// given finds the input's objects, and added those that came since. A run of one loop never needs either.
	given func() map[types.NamespacedName]int
	added map[types.NamespacedName]int
	// puts has the position of each Put, in their order.
	puts []int

	mu sync.Mutex
	// all is the answer of All, until the next change.
	all []T
}

func (l *List[T]) start(state *State, objects []T) {
	l.state = state
	l.objects = objects
	l.given = sync.OnceValue(func() map[types.NamespacedName]int {
		positions := make(map[types.NamespacedName]int, len(objects))
		for position, object := range objects {
			positions[kube.NameOf(object)] = position
		}
		return positions
	})
}

func (l *List[T]) startFrom(state *State, original *List[T]) {
	l.state = state
	l.objects = original.objects
	l.removed = original.removed
	l.given = original.given
	if original.changed {
		l.objects = slices.Clone(original.objects)
		l.added = maps.Clone(original.added)
		l.puts = slices.Clip(original.puts)
		l.changed = true
	}
}

// Len counts the objects.
func (l *List[T]) Len() int { return len(l.objects) - l.removed }

// Position is false if there is no object of that name.
func (l *List[T]) Position(name types.NamespacedName) (int, bool) {
	position, known := l.added[name]
	if !known {
		position, known = l.given()[name]
	}
	var none T
	return position, known && l.objects[position] != none
}

// Get is nil if there is no object of that name.
func (l *List[T]) Get(name types.NamespacedName) (found T) {
	if position, exists := l.Position(name); exists {
		found = l.objects[position]
	}
	return found
}

// At is nil if the object at that position was removed.
func (l *List[T]) At(position int) T { return l.objects[position] }

// Named is Get for a kind that has no namespace.
func (l *List[T]) Named(name string) T { return l.Get(types.NamespacedName{Name: name}) }

// Each yields every object with its position.
func (l *List[T]) Each() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		l.state.listed.Add(int64(l.Len()))
		var none T
		for position, object := range l.objects {
			if object != none && !yield(position, object) {
				return
			}
		}
	}
}

// byLastPut yields the objects that are as they were given, and then the others in the order of their last Put.
func (l *List[T]) byLastPut(yield func(T) bool) {
	lastPut := make([]int, len(l.objects)) // Counted from 1.
	for i, position := range l.puts {
		lastPut[position] = i + 1
	}
	for position, object := range l.Each() {
		if lastPut[position] == 0 && !yield(object) {
			return
		}
	}
	var none T
	for i, position := range l.puts {
		if object := l.objects[position]; lastPut[position] == i+1 && object != none && !yield(object) {
			return
		}
	}
}

// All is read-only. Later changes leave it as it is.
func (l *List[T]) All() []T {
	l.state.listed.Add(int64(l.Len()))
	if !l.changed {
		return slices.Clip(l.objects)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.all == nil {
		var none T
		l.all = slices.DeleteFunc(slices.Clone(l.objects), func(object T) bool { return object == none })
	}
	return slices.Clip(l.all)
}

// Put adds an object, or puts it in the place of the one of its name.
func (l *List[T]) Put(object T) {
	name := kube.NameOf(object)
	position, exists := l.Position(name)
	if !exists {
		l.prepareChange()
		position = len(l.objects)
		l.added[name] = position
		var none T
		l.objects = append(l.objects, none)
	}
	l.PutAt(position, object)
}

// PutAt spares Put's search. The position must be the one that Position gives for the object's name.
func (l *List[T]) PutAt(position int, object T) {
	before := l.objects[position]
	if before == object {
		return
	}

	l.prepareChange()
	l.objects[position] = object
	l.puts = append(l.puts, position)
	change := Change{After: object, Position: position}
	var none T
	if before != none {
		change.Before = before
	}
	l.state.record(change)
}

func (l *List[T]) remove(position int) {
	l.prepareChange()
	change := Change{Before: l.objects[position], Position: position}
	var none T
	l.objects[position] = none
	l.removed++
	l.state.record(change)
}

func (l *List[T]) prepareChange() {
	l.all = nil
	if !l.changed {
		l.objects = slices.Clone(l.objects)
		l.added = map[types.NamespacedName]int{}
		l.changed = true
	}
}
