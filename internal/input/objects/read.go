package objects

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// errEnough stops the reading once more problems would not be shown.
var errEnough = errors.New("enough problems")

// batch is a few pieces, so that handing work to a goroutine costs little beside the work.
type batch struct {
	pieces  *[]manifest.Piece
	bytes   int
	results []decoded
}

const batchBytes = 64 << 10

var pieceLists = sync.Pool{New: func() any { return new([]manifest.Piece) }}

func newBatch() *batch { return &batch{pieces: pieceLists.Get().(*[]manifest.Piece)} }

// Read lays the sources' objects over the store. It decodes in parallel, and the
// outcome is as if it had not. Bad input is a manifest.Problems, after which the store is of no use.
func (s *Store) Read(ctx context.Context, sources ...manifest.Source) error {
	r := &reading{Store: s, origins: map[string]string{}, filled: map[string]bool{}}
	d := &decoder{namespace: s.Namespace}
	hadEntries := len(s.Entries) > 0
	for _, source := range sources { // First, since it explains the problems of the patches beside it.
		if source.IsKustomization() {
			r.noteCause(filepath.Dir(source.Name), notKustomized)
			r.filled[originOf(source)] = true
		}
	}
	for _, source := range slices.DeleteFunc(slices.Clone(sources), manifest.Source.IsKustomization) {
		d.isLater = hadEntries || originOf(source) != originOf(sources[0])
		results, splitErr := d.decodeSource(ctx, source)
		if err := cmp.Or(ctx.Err(), r.take(source, results, splitErr)); err != nil {
			return err
		}
		if len(r.problems) > manifest.MaxProblems {
			break
		}
	}
	return r.finish(sources)
}

func (d *decoder) decodeSource(ctx context.Context, source manifest.Source) (results []*decoded, splitErr manifest.Problems) {
	d.failures.Store(0)
	d.replicas.models = nil // The store has them by now, and may have changed them.
	batches, err := d.decodeAll(ctx, source)
	for _, b := range batches {
		for i := range b.results {
			result := &b.results[i]
			if result.postponed != nil {
				*result = d.decode(result.postponed, true)
			}
			results = append(results, result)
		}
	}
	if problem, ok := errors.AsType[manifest.Problem](err); ok {
		splitErr = append(splitErr, problem)
	}
	return results, splitErr
}

func (d *decoder) decodeAll(ctx context.Context, source manifest.Source) ([]*batch, error) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0) + 1)
	batches := []*batch{newBatch()}
	dispatch := func(b *batch) {
		workers.Go(func() error {
			spare := make([]manifest.Object, 1)
			for _, piece := range *b.pieces {
				b.results = d.appendDecoded(b.results, piece, spare)
			}
			*b.pieces = slices.Delete(*b.pieces, 0, len(*b.pieces))
			pieceLists.Put(b.pieces)
			b.pieces = nil
			return nil
		})
	}
	err := manifest.Split(source, func(piece manifest.Piece) error {
		b := batches[len(batches)-1]
		*b.pieces = append(*b.pieces, piece)
		b.bytes += piece.Size()
		if b.bytes >= batchBytes {
			batches = append(batches, newBatch())
			dispatch(b)
		}
		// Twice the limits, since an object given twice counts once.
		if d.failures.Load() > manifest.MaxProblems || d.kept.Load() > 2*(MaxPods+MaxNodes) {
			return errEnough
		}
		return ctx.Err()
	})
	dispatch(batches[len(batches)-1])
	_ = workers.Wait() // They never fail: their problems are results.
	if errors.Is(err, errEnough) && d.failures.Load() == 0 {
		err = manifest.Problem{Position: manifest.Position{File: source.Name}, Message: "the input has too many objects"}
	}
	return batches, err
}
