package hooks

import (
	"context"
	"sync"
	"time"
)

// A deadline is [context.WithDeadline], set up only once someone waits for it.
// A process's first timer starts Go's poller, which costs more than a quick handler does.
type deadline struct {
	parent context.Context
	at     time.Time

	mu     sync.Mutex
	armed  context.Context
	cancel context.CancelFunc
	ended  bool
}

func (d *deadline) arm() context.Context {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.armed == nil {
		d.armed, d.cancel = context.WithDeadline(d.parent, d.at)
	}
	if d.ended {
		d.cancel()
	}
	return d.armed
}

// end cancels the context.
func (d *deadline) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended = true; d.armed != nil {
		d.cancel()
	}
}

func (d *deadline) hasEnded() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ended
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
	if !d.hasEnded() && d.parent.Err() == nil && time.Until(d.at) > 0 {
		return nil
	}
	return d.arm().Err()
}

// doneAfterANap is Done for the one who calls end. Quick work is over before it sets a timer.
func (d *deadline) doneAfterANap() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if !d.hasEnded() {
			nap()
		}
		if !d.hasEnded() {
			<-d.Done()
		}
	}()
	return done
}
