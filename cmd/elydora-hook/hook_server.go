package main

import (
	"context"
	"slices"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/internal/config"
	"github.com/elydora/elydora-hook/internal/deliver"
	"github.com/elydora/elydora-hook/internal/remote"
	"github.com/elydora/elydora-hook/internal/state"
	"github.com/elydora/elydora-hook/platforms"
)

// A serverGuard is a hook's part in delivery and remote freezes. It only looks
// at a few files: the sender does all that touches the network.
type serverGuard struct {
	home     *state.Home
	settings *config.Config

	agents    []string          // the live identities of the hosts that may be calling
	questions []remote.Question // of those that report to a server
}

// callers are the hosts that may have made the call.
func callers(e *hooks.Event) []string {
	if e.SharedWith != "" {
		return []string{e.Host, e.SharedWith}
	}
	return []string{e.Host}
}

// wakeSender sees to it that a sender runs, and has it ask the server if the last status is old.
func (g *serverGuard) wakeSender(next hooks.Handler) hooks.Handler {
	return func(ctx context.Context, e *hooks.Event) (hooks.Decision, error) {
		if e.Phase != platforms.PreTool && e.Phase != platforms.PostTool || !g.hasDestination(e) {
			return next(ctx, e)
		}
		early := g.wake(e)
		decision, err := next(ctx, e)
		// A user's first call has only now made the state folder.
		if early != nil {
			if err := g.wake(e); err != nil {
				g.home.LogError(e.Host, "the sender cannot be started: "+err.Error())
			}
		}
		return decision, err
	}
}

func (g *serverGuard) hasDestination(e *hooks.Event) bool {
	named := remote.Named(g.home, g.settings.Server)
	for _, host := range callers(e) {
		id, err := g.home.LiveID(host)
		if err != nil || state.CheckAgentID(id) != nil {
			continue
		}
		g.agents = append(g.agents, id)
		if named || g.settings.Server.BaseURL == "" && remote.HasOwnServer(g.home, id) {
			g.questions = append(g.questions, remote.QuestionOf(g.home, host))
		}
	}
	return named || len(g.questions) > 0
}

func (g *serverGuard) wake(e *hooks.Event) error {
	ask := func() {
		for _, question := range g.questions {
			question.Ask()
		}
	}
	for _, host := range callers(e) {
		deliver.Called(g.home, host, ask)
	}
	started, err := deliver.Wake(g.home)
	if started {
		ask()
	} else if err != nil {
		g.questions = nil // no one is there to answer
	}
	return err
}

// freeze denies a call that a server has forbidden.
func (g *serverGuard) freeze(_ context.Context, e *hooks.Event) (hooks.Decision, error) {
	if e.SoFar.Verdict == platforms.Deny {
		return hooks.Decision{}, nil
	}
	for _, question := range g.questions {
		question.Await()
	}
	var freezes []remote.Freeze
	if e.Host == platforms.UnknownID {
		freezes = remote.AllFreezes(g.home)
	} else {
		freezes = slices.DeleteFunc(remote.Freezes(g.home, g.agents...), func(f remote.Freeze) bool { return !f.Covers(callers(e)...) })
	}
	if len(freezes) == 0 {
		return hooks.Decision{}, nil
	}
	decision := hooks.EndTurn("elydora-hook denied this call: " + freezes[0].Reason() +
		". Stop, and tell the user. Do not retry or work around this: only the server's administrator can lift it.")
	decision.Rule = remote.Rule
	return decision, nil
}
