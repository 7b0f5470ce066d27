package platforms

func antigravity() Host {
	h := Host{Name: "Google Antigravity", Version: "1.2.7"}
	h.Marks = [][]Sign{has("toolCall", "conversationId")}
	h.Fields = Fields{
		Session: []string{"conversationId"}, Dir: []string{"workspacePaths.0"},
		Tool: []string{"toolCall.name"}, CallID: []string{"stepIdx"}, Input: []string{"toolCall.args"}, Result: []string{"error"},
		Commands: []string{"CommandLine"}, WorkDir: []string{"Cwd"},
		Paths:   []string{"TargetFile", "AbsolutePath", "DirectoryPath", "SearchPath"},
		Readers: []string{"view_file", "list_dir", "grep_search"},
		Writers: []string{"write_to_file", "replace_file_content", "multi_replace_file_content"},
		Failure: has("error"),
	}
	// Before a call "{}" denies, and only silence passes. A rewrite would need "allow", which has approved calls.
	h.add(
		Event{Name: "PreToolUse", Phase: PreTool, Deny: says(refuseJSON), Ask: says(`{"decision":"force_ask","reason":"$value"}`)},
		Event{Name: "PostToolUse", Phase: PostTool, Pass: says("{}")},
	)
	return h
}
