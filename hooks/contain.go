package hooks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/elydora/elydora-hook/internal/headroom"
)

// contain runs work until it returns, panics or is out of time. Work that is late is left running.
func contain(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		headroom.Grow()
		err := errors.New("the handler's goroutine exited")
		defer func() { done <- err }()
		err = recovered(func() error { return work(ctx) })
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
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
