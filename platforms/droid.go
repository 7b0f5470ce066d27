package platforms

func droid() Host {
	h := claudeLike("Factory Droid", "0.225.2", false)
	h.Ran = true
	h.Marks = [][]Sign{transcriptIn(".factory")}
	h.Fields.Writers = append(h.Fields.Writers, "Create", "ApplyPatch")
	h.Fields.ExitCode = []Sign{{"tool_response", "[Process exited with code "}}

	pre, post := &h.Events[0], &h.Events[1]
	pre.Approve, pre.Rewrite, pre.EndTurn = says(approveJSON), says(rewriteJSON), says(endTurnJSON)
	post.Context = says(contextJSON)

	h.add(turnEvents(says(blockJSON).untried(), says(contextJSON).untried())...)
	return h
}
