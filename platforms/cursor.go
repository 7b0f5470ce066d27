package platforms

func cursor() Host {
	h := Host{Name: "Cursor", Version: "CLI 2026.11, IDE 3", Fields: claudeFields()}
	h.Marks = [][]Sign{has("cursor_version")}
	h.Fields.Session = []string{"conversation_id", "session_id"}
	h.Fields.Dir = []string{"workspace_roots.0", "cwd"}
	h.Fields.Result = []string{"tool_output", "error_message"}
	h.Fields.Writers = append(h.Fields.Writers, "Delete", "StrReplace")
	h.Fields.Failure = has("tool_output.@fromstr.exitCode")

	// Silence counts as a failed hook.
	pass, context := says("{}"), says(`{"additional_context":"$value"}`)
	h.add(
		// The deny exits 0, because PowerShell can turn a 2 into a 1, which lets the call run.
		Event{
			Name: "preToolUse", Phase: PreTool, Pass: pass, Rewrite: says(`{"updated_input":"$value"}`),
			Deny: says(`{"permission":"deny","user_message":"$value","agent_message":"$value"}`),
		},
		Event{Name: "postToolUse", Phase: PostTool, Pass: pass, Context: context},
		Event{Name: "postToolUseFailure", Phase: PostTool, Failure: true, Pass: pass, Context: context},
		Event{Name: "beforeSubmitPrompt", Phase: Prompt, Pass: pass, Deny: says(`{"continue":false,"user_message":"$value"}`)},
		Event{Name: "stop", Phase: Stop, Pass: pass, Deny: says(`{"followup_message":"$value"}`)},
		Event{Name: "sessionStart", Phase: SessionStart, Pass: pass, Context: context},
		Event{Name: "sessionEnd", Phase: SessionEnd, Pass: pass},
	)
	return h
}
