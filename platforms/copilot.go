package platforms

func copilot() Host {
	h := Host{Name: "GitHub Copilot CLI", Version: "1.0.102", Ran: true}
	h.Marks = [][]Sign{has("sessionId", "timestamp", "cwd"), has("tool_result.result_type")}
	// Under PascalCase event names the payloads have Claude Code's field and tool names.
	h.Fields = Fields{
		Event: []string{"hook_event_name"}, Session: []string{"sessionId", "session_id"},
		ParentSession: []string{"parentAgentId"}, Subagent: []string{"agentId"}, Dir: []string{"cwd"}, Prompt: []string{"prompt"},
		Tool: []string{"toolName", "tool_name"}, Input: []string{"toolArgs", "tool_input"},
		Result:  []string{"toolResult", "tool_result", "error"},
		Readers: []string{"view", "grep", "glob", "rg", "Read"},
		Writers: []string{"create", "edit", "apply_patch", "Write", "Edit"},
		Failure: []Sign{{"toolResult.resultType", "failure"}},
		ExitCode: []Sign{
			{"toolResult.textResultForLlm", " with exit code "}, {"tool_result.text_result_for_llm", " with exit code "},
		},
	}

	decide := func(word string) string {
		return `{"permissionDecision":"` + word + `","permissionDecisionReason":"$value"}`
	}
	context := says(`{"additionalContext":"$value"}`)
	h.add(
		Event{
			Name: "preToolUse", Phase: PreTool, Deny: exitDeny(decide("deny")), Ask: says(decide("ask")), Approve: says(decide("allow")),
			Rewrite: says(`{"modifiedArgs":"$value"}`), Context: context,
		},
		Event{Name: "postToolUse", Phase: PostTool, Context: context},
		Event{Name: "postToolUseFailure", Phase: PostTool, Failure: true},
		Event{Name: "userPromptSubmitted", Phase: Prompt},
		Event{Name: "agentStop", Phase: Stop},
		Event{Name: "sessionStart", Phase: SessionStart},
		Event{Name: "sessionEnd", Phase: SessionEnd},
	)
	return h
}
