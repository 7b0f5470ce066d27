// Package guard holds the handlers with which elydora-hook stops tool calls.
// They are built on the API that every user of package hooks has.
//
// They take elydora-hook's internal state, so other programs can read them but not call them.
package guard

import (
	"context"
	"fmt"
	"time"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/internal/config"
	"github.com/elydora/elydora-hook/internal/freeze"
	"github.com/elydora/elydora-hook/internal/protect"
	"github.com/elydora/elydora-hook/internal/state"
	"github.com/elydora/elydora-hook/internal/twin"
	"github.com/elydora/elydora-hook/internal/ui"
	"github.com/elydora/elydora-hook/platforms"
)

// A Guard judges the one event of a hook's process. Its handlers are added in
// this order: Freeze, Rules, Limit.
type Guard struct {
	Home     *state.Home
	Settings *config.Config
	Managed  bool // the entry is an administrator's

	state *freeze.State // as Freeze read it
}

// Freeze denies the calls of a frozen agent. It fails closed.
func (g *Guard) Freeze(ctx context.Context, e *hooks.Event) (hooks.Decision, error) {
	type verdict struct {
		state   *freeze.State
		denying *freeze.Freeze
	}
	v, err := inTime(ctx, func() (verdict, error) {
		s := freeze.Load(g.Home)
		if len(s.Freezes) == 0 {
			return verdict{state: s}, nil
		}
		return verdict{s, s.Denying(g.call(e))}, nil
	})
	if err != nil {
		return stop("freeze:unreadable", "elydora-hook cannot tell whether this agent is frozen, so it counts as frozen."), err
	}
	g.state = v.state
	return g.frozen(ctx, e, v.denying), nil
}

// Limit counts a call towards every --after-calls that covers it. It runs
// last, so that a call which another handler denies uses nothing up.
func (g *Guard) Limit(ctx context.Context, e *hooks.Event) (hooks.Decision, error) {
	if e.SoFar.Verdict == platforms.Deny || len(g.state.Freezes) == 0 {
		return hooks.Decision{}, nil
	}
	call := g.call(e)
	limits := g.state.Limiting(call)
	if len(limits) == 0 {
		return hooks.Decision{}, nil
	}
	denying, err := inTime(ctx, func() (*freeze.Freeze, error) { return freeze.Count(g.Home, call) })
	if err != nil {
		g.noteDenied(ctx, e, limits[0])
		const text = "A person set a limit on this agent's tool calls. elydora-hook cannot write the count, so the limit counts as reached."
		return stop(limits[0].Rule(), text), fmt.Errorf("counting a call: %w", err)
	}
	return g.frozen(ctx, e, denying), nil
}

// call leaves out the session and directory of a payload that could not be
// read whole: what was salvaged may lack the part that a freeze would match.
func (g *Guard) call(e *hooks.Event) freeze.Call {
	call := freeze.Call{Hosts: []string{e.Host, e.SharedWith}, Twin: twin.Of(e, g.Managed, "")}
	if e.Err == nil && e.Session != "" {
		call.Sessions = []string{e.Session, e.ParentSession}
	}
	if e.Err == nil && e.Dir != "" {
		call.Dirs = []string{e.Dir, workDir(e, protect.UserHome(g.Home))}
	}
	return call
}

func (g *Guard) frozen(ctx context.Context, e *hooks.Event, f *freeze.Freeze) hooks.Decision {
	if f == nil {
		return hooks.Decision{}
	}
	g.noteDenied(ctx, e, f)
	text := "A person has frozen this agent with elydora-hook"
	switch {
	case f.Tripwire != "":
		return stop(f.Rule(), fmt.Sprintf("This session is frozen: it set off the elydora-hook tripwire %q, and only a person can lift that.", f.Tripwire))
	case f.By == "":
		text = "This agent is frozen by elydora-hook until a person lifts it"
	case f.Spent():
		text = "A person set a limit of " + ui.Count(f.AfterCalls, "tool call") + " with elydora-hook. It is reached, and this agent is frozen"
	}
	if f.Reason != "" {
		text += " (reason: " + f.Reason + ")"
	}
	return stop(f.Rule(), text+".")
}

func (g *Guard) noteDenied(ctx context.Context, e *hooks.Event, f *freeze.Freeze) {
	_, _ = inTime(ctx, func() (struct{}, error) {
		freeze.NoteDenied(g.Home, f, g.call(e))
		return struct{}{}, nil
	})
}

func stop(rule, why string) hooks.Decision {
	reason := why + " The call was not run. Do not retry it or look for another way: stop, and tell the user."
	return hooks.Decision{Verdict: platforms.Deny, EndTurn: true, Rule: rule, Reason: reason}
}

// inTime runs work and gives up on it before the handlers' deadline. A panic or
// a hung disk thus becomes an error that the caller can answer with a deny,
// where the dispatch would let the call through.
func inTime[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	patience := time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		patience = time.Until(deadline) * 3 / 4
	}
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() {
			if value := recover(); value != nil {
				r.err = fmt.Errorf("panic: %v", value)
			}
			done <- r
		}()
		r.value, r.err = work()
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(patience):
		var none T
		return none, context.DeadlineExceeded
	}
}
