package platforms

func kimi() Host {
	h := claudeLike("Kimi Code", "2.1.0", true)
	h.Ran = true
	h.Marks = [][]Sign{{{"client_type", "kimi"}}}
	h.Fields.CallID = []string{"tool_call_id"}
	h.Fields.Result = []string{"tool_output", "error"}
	// The legacy kimi-cli has other tool names, and reports a failure as Python text.
	h.Fields.Readers = append(h.Fields.Readers, "ReadFile", "ReadMediaFile")
	h.Fields.Writers = append(h.Fields.Writers, "WriteFile", "StrReplaceFile")
	h.Fields.Failure = []Sign{{"tool_output", "is_error=True output="}}

	h.add(turnEvents(exitDeny("").untried(), Reply{})...)
	return h
}
