package platforms

// kiro is the IDE, and the CLI's v3 engine. They run the same file and send the same fields.
func kiro(name, version, sharedWith string) Host {
	h := Host{Name: name, Version: version, Fields: claudeFields(), Events: toolEvents(exitDeny(""), false)}
	for i := range h.Events {
		h.Events[i].SharedWith = sharedWith
	}
	h.Fields.Paths = []string{"targetFile", "operations.#.path"}
	h.Fields.Readers = []string{"read_file", "read_files", "list_directory", "read", "fs_read"}
	h.Fields.Writers = []string{"fs_write", "fs_append", "str_replace", "delete_file", "write"}
	h.Fields.ExitCode = []Sign{{"tool_response", "\nExit Code: "}}
	h.Fields.Unreported = []ToolKind{ReadTool, WriteTool, OtherTool}
	return h
}

func kiroIDE() Host {
	h := kiro("Kiro IDE", "1.1.70", "kirocli")
	h.Marks = [][]Sign{{{"session_id", "sess_"}}}
	return h
}

func kiroCLI() Host {
	h := kiro("Kiro CLI", "2.32", "kiroide")
	h.Marks = [][]Sign{has("tool_tags")}
	// The older engines take their hooks from an agent's file, under these names.
	h.add(Event{Name: "preToolUse", Phase: PreTool, Deny: exitDeny("")}, Event{Name: "postToolUse", Phase: PostTool})
	h.Fields.Failure = []Sign{{"tool_response.success", "false"}}
	h.Fields.ExitCode = append(h.Fields.ExitCode, Sign{"tool_response.items.0.Json.exit_status", "exit status: "})
	return h
}
