package platforms

func qoder() Host {
	h := claudeLike("Qoder CLI", "1.1.52", true)
	h.Marks = [][]Sign{transcriptIn(".qoder")}
	h.Fields.Failure = has("tool_response.exitCode")

	pre, post := &h.Events[0], &h.Events[1]
	pre.Ask, pre.Approve, pre.Rewrite = says(askJSON), says(approveJSON), says(rewriteJSON)
	pre.Context, pre.EndTurn = says(contextJSON), says(endTurnJSON)
	post.Context, post.EndTurn = says(contextJSON), says(endTurnJSON)

	h.add(turnEvents(exitDeny(""), says(contextJSON))...)
	return h
}
