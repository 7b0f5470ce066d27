package upload

import (
	"context"
	"errors"
	"time"

	"github.com/elydora/elydora-hook/internal/deliver"
	"github.com/elydora/elydora-hook/internal/elydora"
	"github.com/elydora/elydora-hook/internal/remote"
	"github.com/elydora/elydora-hook/internal/state"
)

// A person at a terminal waits for this many tries, or this long.
const (
	tries       = 6
	tryPause    = 250 * time.Millisecond
	tryPatience = 10 * time.Second
)

// persist repeats a step through passing faults.
func persist(ctx context.Context, target remote.Target, step func() error) error {
	for n, began := 1, time.Now(); ; n++ {
		err := explain(target, step())
		failure, ok := errors.AsType[*deliver.Failure](err)
		if !ok || failure.Lasting || n == tries || time.Since(began)+failure.RetryAfter > tryPatience || !deliver.Sleep(ctx, failure.RetryAfter+tryPause) {
			return err
		}
	}
}

// Identify asks the server whose token this is, and checks that it may deliver.
func Identify(ctx context.Context, target remote.Target) (user elydora.User, err error) {
	client, err := newClient(target)
	if err != nil {
		return user, err
	}
	defer client.Close()
	err = persist(ctx, target, func() (err error) {
		user, err = client.Me(ctx)
		return err
	})
	if err == nil && user.Role == "readonly_investigator" {
		err = explain(target, &elydora.Error{Code: elydora.Forbidden})
	}
	return user, err
}

// Enrol registers an agent unless the server has it, also one that was deleted there. The caller holds the sender's lock.
func Enrol(ctx context.Context, agent *state.Agent, target remote.Target) error {
	l, err := dial(agent, target)
	if err != nil {
		return err
	}
	defer l.Close()
	return persist(ctx, target, func() error {
		position, err := target.Position(agent)
		if err != nil {
			return deliver.Lasting("%v", err)
		}
		return l.enrol(ctx, position.Ledger != nil)
	})
}
