package hooks

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A deadline is [context.WithDeadline], set up only once someone waits for it.
// A process's first timer starts Go's poller, which costs more than a quick handler does.
type deadline struct {
	parent context.Context
	at     time.Time
	ended  atomic.Bool

	mu     sync.Mutex
	armed  context.Context
	cancel context.CancelFunc
}

func (d *deadline) arm() context.Context {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.armed == nil {
		d.armed, d.cancel = context.WithDeadline(d.parent, d.at)
	}
	if d.ended.Load() {
		d.cancel()
	}
	return d.armed
}

// end cancels the context.
func (d *deadline) end() {
	d.ended.Store(true)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.armed != nil {
		d.cancel()
	}
}

func (d *deadline) Deadline() (time.Time, bool) {
	if sooner, ok := d.parent.Deadline(); ok && sooner.Before(d.at) {
		return sooner, true
	}
	return d.at, true
}

func (d *deadline) Done() <-chan struct{} { return d.arm().Done() }

func (d *deadline) Value(key any) any { return d.arm().Value(key) }

func (d *deadline) Err() error {
	if !d.ended.Load() && d.parent.Err() == nil && time.Until(d.at) > 0 {
		return nil
	}
	return d.arm().Err()
}

// outlastsANap reports whether the work is still going on a moment later. Quick work needs no timer.
func (d *deadline) outlastsANap() bool {
	if !d.ended.Load() {
		nap()
	}
	return !d.ended.Load()
}
