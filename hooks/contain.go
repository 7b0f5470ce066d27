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
	var timeUp <-chan struct{}
	if len(a.middleware) == 0 {
		timeUp = ctx.doneAfterANap()
	} else { // it is there to do slow things, such as keep a log, so a nap would only cost a thread
		timeUp = ctx.Done()
	}
	done, err := make(chan struct{}), errors.New("the handler's goroutine exited")
	go func() {
		headroom.Grow()
		defer close(done)
		err = recovered(func() error { return work(ctx) })
	}()
	select {
	case <-done:
		return err
	case <-timeUp:
		return late(ctx)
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
