package hooks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/elydora/elydora-hook/platforms"
)

// middlewareGrace is how long middleware may go on after the handlers' deadline, to record it.
const middlewareGrace = 2 * time.Second

// decide runs the middleware around the handlers.
func (a *App) decide(ctx context.Context, e *Event) Decision {
	var handled progress
	chain := Handler(func(ctx context.Context, e *Event) (Decision, error) {
		err := contain(ctx, a.config.Timeout, func(ctx context.Context) error { return a.runHandlers(ctx, e, &handled) })
		return a.settle(e, handled.get(), err), err
	})
	if len(a.middleware) == 0 {
		d, err := chain(ctx, e)
		a.report(e, err)
		return d
	}

	var wrapped progress
	err := contain(ctx, a.config.Timeout+middlewareGrace, func(ctx context.Context) error {
		for _, wrap := range slices.Backward(a.middleware) {
			chain = wrap(chain)
		}
		d, err := chain(ctx, e)
		wrapped.add(d)
		return err
	})
	a.report(e, err)
	d := wrapped.get()
	// Middleware may overrule the handlers, but a fault in it must not lose their objection.
	if earlier := e.spec.Enforceable(handled.get()); err != nil && earlier.Verdict > max(d.Verdict, platforms.Approve) {
		d = earlier
	}
	return a.settle(e, d, err)
}

func (a *App) runHandlers(ctx context.Context, e *Event, decided *progress) error {
	var faults []error
	view, taken := *e, false
	for _, r := range a.routes {
		if !r.takes(e) {
			continue
		}
		taken = true
		faults = append(faults, recovered(func() error {
			d, err := r.handle(ctx, &view)
			if view.SoFar = decided.add(e.spec.Enforceable(d)); d.Input != nil {
				view = view.withInput(d.Input)
			}
			return err
		}))
	}
	if e.host.Event(e.Name) == nil {
		a.config.Logger.Printf("%s has no event %.80q; it passes", e.Host, e.Name)
	} else if !taken {
		a.config.Logger.Printf("no handler for %s %s; it passes", e.Host, e.Name)
	}
	return errors.Join(faults...)
}

// settle is the one place where errors, panics and missed deadlines become a reply.
func (a *App) settle(e *Event, d Decision, fault error) Decision {
	if fault != nil && d.Verdict == platforms.Approve {
		d.Verdict = platforms.NoObjection
	}
	if fault != nil && a.config.DenyOnError && e.Phase.Gates() {
		d = d.Then(Deny(a.config.Name + " failed, and is set to deny when it does."))
	}
	return e.spec.Enforceable(d)
}

func (a *App) report(e *Event, fault error) {
	if fault != nil {
		a.config.Logger.Printf("%s %s: %v", e.Host, e.Name, fault)
	}
}

// contain runs work until it returns, panics or is out of time. Work that is late is left running.
func contain(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- recovered(func() error { return work(ctx) }) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return fmt.Errorf("no answer in time: %w", context.Cause(ctx))
	}
}

// recovered turns a panic into an error: Go would exit 2, which hosts take for a deny.
func recovered(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return work()
}

// progress is what has been decided so far. It outlives a handler that never returns.
type progress struct {
	mu       sync.Mutex
	decision Decision
}

func (p *progress) add(d Decision) Decision {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.decision = p.decision.Then(d)
	return p.decision
}

func (p *progress) get() Decision { return p.add(Decision{}) }
