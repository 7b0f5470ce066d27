package platforms

func codex() Host {
	h := claudeLike("OpenAI Codex", "0.169.0", false)
	h.Ran = true
	h.Marks = [][]Sign{has("turn_id"), has("thread-id"), transcriptIn(".codex")}
	h.Fields.Event = []string{"hook_event_name", "type"}
	h.Fields.Session = []string{"session_id", "thread-id"}
	h.Fields.Readers, h.Fields.Writers = []string{"view_image"}, []string{"apply_patch"}
	h.Fields.Unreported = []ToolKind{ShellTool}

	pre, post := &h.Events[0], &h.Events[1]
	// Codex ignores a new input that comes without "allow", which approves nothing there.
	pre.Rewrite = says(specific + `"permissionDecision":"allow","updatedInput":"$value"}}`)
	pre.Context = says(contextJSON)
	post.Deny, post.Context = says(blockJSON), says(contextJSON)

	h.add(turnEvents(says(blockJSON), says(contextJSON))...)
	h.add(
		Event{Name: "SubagentStart", Phase: OtherPhase},
		Event{Name: "SubagentStop", Phase: OtherPhase},
		Event{Name: "notify", Alias: "agent-turn-complete", Phase: OtherPhase, InArgs: true},
	)
	return h
}
