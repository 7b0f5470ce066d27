package main

func noopHandler(b *bench) {
	h := &home{dir: b.scratch}
	call := h.run(b.build("noop", "./internal/bench/testdata/noop"), "claudecode", "PreToolUse")
	call.stdin = b.file("noop.json", payload("PreToolUse", "845b260b-f297-48cc-9a3a-80ab51daef88", 1, "go test ./...", ""))
	s := inTurns(callRounds, call, call.instead(b.empty))
	ratioRow("The library's no-op handler, against an empty Go program", s[0].median(), s[1].median(), 1.2)
}
