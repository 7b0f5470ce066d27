package platforms

func grok() Host {
	h := claudeLike("Grok Build", "1.0.41", true)
	h.Ran = true
	h.Marks = [][]Sign{has("hookEventName", "workspaceRoot")}
	// Older releases send only the camelCase fields.
	h.Fields = Fields{
		Event: []string{"hookEventName"}, Session: []string{"sessionId"}, Subagent: []string{"subagentType"},
		Dir: []string{"cwd", "workspaceRoot"}, Prompt: []string{"prompt"},
		Tool: []string{"toolName"}, CallID: []string{"toolUseId"}, Input: []string{"toolInput"},
		Result:   []string{"toolResult", "error"},
		Commands: []string{"tool_input.command"},
		Paths:    []string{"target_file", "target_directory", "tool_input.path"},
		Readers:  []string{"read_file", "list_dir", "grep"},
		Writers:  []string{"write", "search_replace", "apply_patch"},
		Failure:  has("toolResult.exit_code", "toolResult.timed_out", "toolResult.FileNotFound"),
	}

	pre, post := &h.Events[0], &h.Events[1]
	pre.Deny, pre.Rewrite, pre.Context = exitDeny(refuseJSON), says(rewriteJSON), says(contextJSON)
	post.Deny, post.Context = exitDeny(""), says(contextJSON)

	h.add(turnEvents(Reply{}, Reply{})...)
	return h
}
