package platforms

func qwen() Host {
	h := claudeLike("Qwen Code", "0.24.4", true)
	h.Ran = true
	h.Marks = [][]Sign{transcriptIn(".qwen"), has("timestamp", "permission_mode")}
	h.Fields = geminiFields()

	pre, post := &h.Events[0], &h.Events[1]
	pre.Ask = says(askJSON)
	post.Context = says(contextJSON)

	h.add(turnEvents(says(blockJSON), says(contextJSON))...)
	h.First(Prompt).Context.Untried = true
	return h
}
