package platforms

import (
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// maxTopLevel is far more members than any host sends. It bounds the index on junk.
const maxTopLevel = 256

// A Payload is what a host sent, indexed so that reading one field does not
// scan a large result again. Text that is cut short or damaged yields the fields that can be found.
type Payload struct {
	members []member
}

type member struct {
	key   string
	value gjson.Result
}

// NewPayload indexes data, which must not change while the payload, or a [Call] read from it, is in use.
func NewPayload(data []byte) *Payload {
	p := &Payload{members: make([]member, 0, 16)}
	text := strings.TrimLeft(unsafe.String(unsafe.SliceData(data), len(data)), " \t\r\n")
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return p
	}
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		p.members = append(p.members, member{key.String(), value})
		return len(p.members) < maxTopLevel
	})
	return p
}

func (p *Payload) get(path string) gjson.Result {
	key, rest, nested := strings.Cut(path, ".")
	for _, m := range p.members {
		if m.key == key && nested {
			return m.value.Get(rest)
		} else if m.key == key {
			return m.value
		}
	}
	return gjson.Result{}
}

// first returns the value at the first of the paths that holds one.
func (p *Payload) first(paths []string) gjson.Result {
	for _, path := range paths {
		if value := p.get(path); value.Type != gjson.Null && value.Raw != `""` {
			return value
		}
	}
	return gjson.Result{}
}

func (p *Payload) text(paths []string) string {
	if value := p.first(paths); value.Type == gjson.String || value.Type == gjson.Number {
		return value.String()
	}
	return ""
}

// raw shares the payload's memory: a result can be many megabytes.
func (p *Payload) raw(paths []string) []byte {
	text := p.first(paths).Raw
	if text == "" {
		return nil
	}
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// A Sign is a fact about a payload: the value at a gjson path holds the given
// text or, with no text given, is anything but absent, null, false, 0 or "".
type Sign struct{ Path, Text string }

func (p *Payload) shows(s Sign) bool {
	value := p.get(s.Path)
	if s.Text != "" {
		return strings.Contains(value.String(), s.Text)
	}
	return value.Type == gjson.True || value.Type == gjson.JSON || value.Num != 0 || value.Str != ""
}

// has is the mark made of fields that are all present.
func has(paths ...string) []Sign {
	signs := make([]Sign, len(paths))
	for i, path := range paths {
		signs[i].Path = path
	}
	return signs
}

// transcriptIn is the mark of a host that keeps its transcripts in a folder of that name.
func transcriptIn(folder string) []Sign { return []Sign{{"transcript_path", folder}} }
