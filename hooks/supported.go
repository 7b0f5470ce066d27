package hooks

import "github.com/elydora/elydora-hook/platforms"

// A Support says whether a host has an answer, and how that is known.
type Support int

// The levels of support.
const (
	Unsupported Support = iota // the answer degrades to the safe side
	Documented                 // by the host's documents or source, but not seen to work
	Seen                       // on the real program
)

func (s Support) String() string {
	switch s {
	case Documented:
		return "documented"
	case Seen:
		return "seen"
	}
	return "unsupported"
}

// A SupportEntry tells what a hook can do on one event of one host.
type SupportEntry struct {
	Platform string // the host's id
	Event    string // the host's own name for the event
	Phase    Phase
	// Version is the release of the host that the entry was checked against.
	Version string

	Deny, Ask, Rewrite, AddContext, EndTurn, ApproveForUser Support
}

// Supported lists every event of every host, with the answers that it obeys.
func Supported() []SupportEntry {
	var entries []SupportEntry
	for _, host := range platforms.All() {
		level := func(r platforms.Reply) Support {
			switch {
			case !r.Offered():
				return Unsupported
			case !host.Ran || r.Untried:
				return Documented
			}
			return Seen
		}
		for _, e := range host.Events {
			entries = append(entries, SupportEntry{
				Platform: host.ID, Event: e.Name, Phase: e.Phase, Version: host.Version,
				Deny: level(e.Deny), Ask: level(e.Ask), Rewrite: level(e.Rewrite),
				AddContext: level(e.Context), EndTurn: level(e.EndTurn), ApproveForUser: level(e.Approve),
			})
		}
	}
	return entries
}
