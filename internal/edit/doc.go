// Package edit changes a user's JSON or TOML config so that only our bytes
// change. It does no I/O: bytes go in and bytes come out.
//
// Key order, indentation, line ends, a byte order mark, a missing final newline,
// big numbers and comments all survive, and new text follows the file's own
// style. Every result is parsed again before it is kept. An operation that fails
// leaves the document as it was and returns an [*Error]; put the file's path in
// front of its text.
//
// # JSON
//
// Install (a missing file is empty data):
//
//	doc, err := edit.ParseJSON(data, edit.Dialect{Comments: true}, storedUndo) // or edit.Undo{}
//	event := edit.At("hooks", "PreToolUse")
//	groups, err := doc.Items(event) // standard JSON, for gjson or encoding/json
//	if i := slices.IndexFunc(groups, isOurs); i >= 0 {
//		err = doc.Set(event.Index(i), group) // an equal value changes no byte
//	} else {
//		err = doc.Append(event, group) // makes missing or null parents
//	}
//	write(doc.Bytes())
//	store(doc.Undo())
//
// Uninstall:
//
//	doc, err := edit.ParseJSON(data, dialect, storedUndo)
//	err = doc.Remove(event.Index(i)) // later indexes shift: remove from the end
//	if version := edit.At("version"); doc.Added(version) {
//		err = doc.Remove(version)
//	}
//	write(doc.Bytes())
//
// # Undoing
//
// Removing what was added gives back the earlier bytes, in any order, and keeps
// what the user added meanwhile. Parents that a removal leaves empty go too. The
// bytes cannot tell that such a parent was there before (as null, {} or [ ]) or
// that the file was blank, so those facts go in an [Undo] note. Store it, and
// pass it to every later parse of that file. Without it, removal leaves a tidy
// file: at the least {}.
package edit

import (
	"maps"
	"slices"
)

// Undo holds what a removal cannot tell from the file. It serialises as JSON and
// never holds the user's settings. The zero value means that nothing is known;
// a note that no longer fits the file is harmless.
type Undo struct {
	// Was maps a JSON pointer to the empty value that stood there.
	Was map[string]string `json:"was,omitempty"`
	// Added lists the pointers of the members that Set inserted.
	Added []string `json:"added,omitempty"`
	// Blank says that the file held no value, only white space or comments.
	Blank bool `json:"blank,omitempty"`
	// OpenLine says that the blank file's last line had no line end.
	OpenLine bool `json:"open_line,omitempty"`
}

// IsZero reports whether there is nothing to store.
func (u Undo) IsZero() bool {
	return len(u.Was) == 0 && len(u.Added) == 0 && !u.Blank && !u.OpenLine
}

func (u Undo) clone() Undo {
	u.Was, u.Added = maps.Clone(u.Was), slices.Clone(u.Added)
	return u
}

func (u *Undo) remember(pointer, text string) {
	if u.Was == nil {
		u.Was = map[string]string{}
	}
	u.Was[pointer] = text
}

// forget drops what is known about pointer and everything below it.
func (u *Undo) forget(pointer string) {
	maps.DeleteFunc(u.Was, func(p, _ string) bool { return within(p, pointer) })
	u.Added = slices.DeleteFunc(u.Added, func(p string) bool { return within(p, pointer) })
}
