package hooks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/elydora/elydora-hook/internal/headroom"
)

// contain runs work until it returns, panics or is out of time. Work that is late is left running.
func (a *App) contain(parent context.Context, limit time.Duration, work func(context.Context) error) error {
	ctx := &deadline{parent: parent, at: time.Now().Add(limit)}
	defer ctx.end()
	outcome := make(chan error, 2)
	// Middleware is there to do slow things, such as keep a log, so a nap would only cost it a thread.
	quick := len(a.middleware) == 0
	if quick {
		go watch(ctx, outcome)
	}
	go func() {
		headroom.Grow()
		err := errors.New("the handler's goroutine exited")
		defer func() { outcome <- err }()
		err = recovered(func() error { return work(ctx) })
	}()
	if quick {
		return <-outcome
	}
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return late(ctx)
	}
}

// watch tells when time is up. Quick work is over before it needs a timer.
func watch(ctx *deadline, outcome chan<- error) {
	if !ctx.hasEnded() {
		nap()
	}
	if !ctx.hasEnded() {
		<-ctx.Done()
		outcome <- late(ctx)
	}
}

func late(ctx context.Context) error { return fmt.Errorf("no answer in time: %w", context.Cause(ctx)) }

// recovered turns a panic into an error: Go would exit 2, which hosts take for a deny.
func recovered(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return work()
}
