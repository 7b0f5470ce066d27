package platforms

import (
	"slices"
	"strings"
)

// table is in the order that Detect tries: a host stands before those whose
// payloads it imitates. A hook builds only the hosts that it needs.
var table = [...]struct {
	id    string
	build func() *Host
}{
	{"grok", grok},
	{"cursor", cursor},
	{"antigravity", antigravity},
	{"augment", augment},
	{"cline", cline},
	{"codex", codex},
	{"copilot", copilot},
	{"droid", droid},
	{"qwen", qwen},
	{"gemini", gemini},
	{"kimi", kimi},
	{"kirocli", kiroCLI},
	{"kiroide", kiroIDE},
	{"letta", letta},
	{"opencode", openCode},
	{"prime", prime},
	{"pi", pi},
	{"qoder", qoder},
	{"claudecode", claudeCode},
}

// All returns every host, sorted by id.
func All() []*Host {
	hosts := make([]*Host, len(table))
	for i, row := range table {
		hosts[i] = Lookup(row.id)
	}
	slices.SortFunc(hosts, func(a, b *Host) int { return strings.Compare(a.ID, b.ID) })
	return hosts
}

// Lookup returns the host with the given id, or nil.
func Lookup(id string) *Host {
	for _, row := range &table {
		if row.id == id {
			host := row.build()
			host.ID = id
			return host
		}
	}
	return nil
}

// UnknownID is the id of [Unknown].
const UnknownID = "unknown"

// Unknown stands in for a caller that cannot be told. It answers in the form that most hosts obey.
func Unknown() *Host {
	h := &Host{ID: UnknownID, Name: "an unknown host", Fields: claudeFields(), Events: toolEvents(exitDeny(""), true)}
	h.addTurnEvents(exitDeny(""), Reply{})
	return h
}

// Detect returns the host that sent a payload, or nil if it bears no host's marks.
func Detect(payload *Payload) *Host {
	for _, row := range table {
		if host := Lookup(row.id); payload.bears(host.Marks) {
			return host
		}
	}
	return nil
}

// borrowers are the hosts that run others' entries. Their marks stand apart so that a hook need not build them to rule them out.
var borrowers = [...]struct {
	id    string
	marks *[][]Sign
}{{"grok", &grokMarks}, {"cursor", &cursorMarks}}

// Caller returns the host that really ran one of h's entries: h, or one that it is BorrowedBy.
func (h *Host) Caller(payload *Payload) *Host {
	for _, borrower := range borrowers {
		if slices.Contains(h.BorrowedBy, borrower.id) && payload.bears(*borrower.marks) {
			return Lookup(borrower.id)
		}
	}
	return h
}

func (p *Payload) bears(marks [][]Sign) bool {
	return slices.ContainsFunc(marks, func(signs []Sign) bool {
		return !slices.ContainsFunc(signs, func(s Sign) bool { return !p.shows(s) })
	})
}
