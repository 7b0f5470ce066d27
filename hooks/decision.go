package hooks

import (
	"encoding/json"

	"github.com/elydora/elydora-hook/platforms"
)

// A Decision is a handler's answer. The zero value means no objection: the
// host goes on to its own permission check. Combine two with their Then method.
type Decision = platforms.Decision

// Deny refuses a tool call or a prompt. After a tool it objects to the result,
// and on a stop event it keeps the agent working.
func Deny(reason string) Decision { return Decision{Verdict: platforms.Deny, Reason: reason} }

// Ask lets the user decide on a tool call. Where the host cannot ask, it denies.
func Ask(reason string) Decision { return Decision{Verdict: platforms.Ask, Reason: reason} }

// Rewrite runs a tool call with another input: a value that encodes as a JSON
// object, in the host's own terms. Later handlers see the new input. Where the
// host cannot rewrite, or the value is no object, it denies.
func Rewrite(input any) Decision {
	encoded, err := json.Marshal(input)
	if err != nil {
		return Deny("A hook could not encode this call's new input: " + err.Error())
	}
	return Decision{Input: encoded}
}

// AddContext gives the model text to read. Where the host cannot, the text is dropped.
func AddContext(text string) Decision { return Decision{Context: text} }

// EndTurn stops the agent until its user speaks again, and denies the tool call
// or prompt at hand. Where the host cannot stop the agent, it only denies.
func EndTurn(reason string) Decision { return Decision{EndTurn: true, Reason: reason} }

// ApproveForUser skips the host's permission check, as if the user had said yes.
// Any other handler's objection, later rewrite or fault cancels it. Where the
// host has no such answer, it means no objection.
func ApproveForUser(reason string) Decision {
	return Decision{Verdict: platforms.Approve, Reason: reason}
}
