package hooks

import "github.com/elydora/elydora-hook/platforms"

// A Decision is a handler's answer. The zero value means no objection: the
// host goes on to its own permission check. Combine two with their Then method.
type Decision = platforms.Decision

// Deny refuses a tool call or a prompt. After a tool it objects to the result,
// and on a stop event it keeps the agent working.
func Deny(reason string) Decision { return Decision{Verdict: platforms.Deny, Reason: reason} }

// EndTurn denies a tool call or a prompt and, where the host can, stops the agent until its user speaks again.
func EndTurn(reason string) Decision { return Decision{EndTurn: true, Reason: reason} }
