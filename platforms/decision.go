package platforms

import "encoding/json"

// A Verdict is what a handler says of a call.
type Verdict int

// The verdicts, from weakest to strongest.
const (
	NoObjection Verdict = iota // the host's own permission check follows
	Approve                    // skip that check, on the user's behalf
	Ask                        // let the user decide
	Deny
)

// A Decision is a handler's answer, in terms that are the same on every host.
// The zero value means no objection.
type Decision struct {
	Verdict Verdict
	// Reason is told to the model or the user.
	Reason string
	// Rule names what decided, for middleware to record. The host does not see it.
	Rule string
	// EndTurn stops the agent until its user speaks again.
	EndTurn bool
	// Input replaces the tool's input. It must be a JSON object.
	Input json.RawMessage
	// Context is text for the model to read.
	Context string
	// Native is a JSON object in the host's own terms, merged into the answer.
	Native json.RawMessage
}

// Then combines d with a later decision: the stronger verdict wins, with its
// reason; contexts add up; and the later input replaces the earlier. An
// approval does not carry over to an input that it was not given for.
func (d Decision) Then(later Decision) Decision {
	if d.Verdict == Approve && (later.Input != nil || later.EndTurn) {
		d.Verdict, d.Reason, d.Rule = NoObjection, "", ""
	}
	if later.Verdict > d.Verdict || (later.Verdict == d.Verdict && d.Reason == "" && d.Rule == "") {
		d.Verdict, d.Reason, d.Rule = later.Verdict, later.Reason, later.Rule
	}
	d.EndTurn = d.EndTurn || later.EndTurn
	if later.Input != nil {
		d.Input = later.Input
	}
	if d.Context != "" && later.Context != "" {
		d.Context += "\n"
	}
	d.Context += later.Context
	if isObject(later.Native) {
		d.Native = merge(d.Native, string(later.Native), nil)
	}
	return d
}

// Enforceable returns what the event can really do of a decision. Where the
// host lacks an answer it errs on the safe side: a question, a rewrite or an end
// of the turn that cannot be enforced becomes a deny, and an approval becomes no objection.
//
// On a stop a deny would keep the agent working, so there nothing becomes one, and an end of the turn outranks it.
func (e *Event) Enforceable(d Decision) Decision {
	if (d.Verdict == Approve && !e.Approve.Offered()) || (e.Phase == Stop && d.EndTurn) {
		d.Verdict = NoObjection
	}
	if (e.Phase.Gates() || e.Phase == PostTool) && d.Verdict != Deny {
		switch {
		case d.EndTurn && (e.Phase.Gates() || !e.EndTurn.Offered()), d.Verdict == Ask && !e.Ask.Offered():
			d.Verdict = Deny
		case d.Input != nil && e.Phase == PostTool:
			d.Verdict, d.Reason = Deny, "A hook had to change this call's input, but the call has already run."
		case d.Input != nil && (!e.Rewrite.Offered() || !isObject(d.Input)):
			d.Verdict, d.Reason = Deny, "A hook had to change this call's input and could not, so the call was not run."
		}
	}
	if d.Verdict == Deny {
		d.Input = nil
	}
	return d
}
