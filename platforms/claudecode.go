package platforms

func claudeCode() Host {
	h := claudeLike("Claude Code", "2.1.328", true)
	h.Ran = true
	h.Marks = [][]Sign{transcriptIn(".claude"), has("prompt_id", "permission_mode")}
	h.BorrowedBy = []string{"grok", "cursor"}

	pre, post, failure := &h.Events[0], &h.Events[1], &h.Events[2]
	pre.Ask, pre.Approve, pre.Rewrite = says(askJSON), says(approveJSON), says(rewriteJSON)
	pre.Context, pre.EndTurn = says(contextJSON), says(endTurnJSON)
	post.Deny, post.Context, post.EndTurn = says(blockJSON), says(contextJSON), says(endTurnJSON)
	failure.Context = says(contextJSON).untried()

	h.add(turnEvents(says(blockJSON), says(contextJSON))...)
	h.add(
		Event{
			Name: "PermissionRequest", Phase: Permission,
			Deny:    says(specific + `"decision":{"behavior":"deny","message":"$value"}}}`).untried(),
			Approve: says(specific + `"decision":{"behavior":"allow"}}}`).untried(),
		},
		Event{Name: "SubagentStart", Phase: OtherPhase, Context: says(contextJSON).untried()},
		Event{Name: "SubagentStop", Phase: OtherPhase, Deny: says(blockJSON).untried()},
		Event{Name: "PreCompact", Phase: OtherPhase},
		Event{Name: "PostCompact", Phase: OtherPhase},
		Event{Name: "Notification", Phase: OtherPhase},
	)
	return h
}
