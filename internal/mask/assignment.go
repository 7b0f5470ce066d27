package mask

// A separator is what stands between a name and its value.
type separator int

const (
	sepNone   separator = iota
	sepTight            // name=value: a shell, .env, a query or a keyword argument
	sepSpaced           // name = value: INI, TOML or code
	sepColon            // name: value: YAML, JSON, a header, code or prose
	sepBlank            // name value
	sepLoose            // "name", "value" or name == "value"
	sepTag              // <name>value</name>
)

// assignment masks the value that follows the word text[start:end], if that is
// the name of a secret.
func (s *scanner) assignment(start, end int) {
	sep, i := s.separator(start, end)
	if sep == sepNone || end-start > maxNameLen {
		return
	}
	if sep == sepBlank && s.text[start] != '-' && !s.randomAt(i) {
		return // the usual case in prose, settled before the name is read
	}
	if s.at(start-1) == '\\' && isEscapedSpace(s.text[start]) && !s.has(start, "token") {
		start++
	} else if s.at(start-1) == '.' {
		start = s.back(start-1, max(start-16, s.done), letter) // the "api" of "api.key"
	}
	n := classify(s.text[start:end])
	if n.kind == "" || n.kind == kindSignature && !s.inQuery(start) {
		return
	}
	switch {
	case n.flag && (sep == sepBlank || sep == sepLoose):
		s.flagValue(n, i)
	case sep == sepBlank:
		if !n.weak || n.kind == kindToken {
			from, to := s.argument(i)
			s.literal(name{kind: n.kind, weak: true}, from, to)
		}
	case sep == sepTag:
		if stop := s.until(i, len(s.text), operator|newline); s.has(stop, "</") {
			s.literal(n, i, stop)
		}
	case s.follows(start, "${"):
		if s.has(end, ":-") || s.has(end, ":=") {
			s.literal(n, end+2, s.until(end+2, s.bareEnd(end+2), bracket))
		}
	case s.at(start-1) == '/' && sep == sepColon:
		// a file name, as in "/etc/passwd: denied", or a line of grep
		if s.at(start-2) == '/' && s.randomAt(i) {
			s.value(n, sep, start, i)
		}
	default:
		n.weak = n.weak || sep == sepLoose && n.kind != kindAuthorization
		s.value(n, sep, start, i)
	}
}

// separator reads what follows a name, and returns where the value starts.
func (s *scanner) separator(start, end int) (separator, int) {
	if s.at(end) == '>' && s.at(start-1) == '<' {
		return sepTag, end + 1
	}
	closed := end
	if i := s.skip(end, backslash); is(s.at(i), quote) {
		closed = i + 1
		if s.at(closed) == ']' {
			closed++
		}
	}
	i := s.skip(closed, blank)
	sep, next := sepNone, i+1
	switch b, after := s.at(i), s.at(i+1); {
	case b == '=' && after == '=' || b == '!' && after == '=':
		sep, next = sepLoose, s.skip(i+1, equals)
	case b == '=' && after == '>' || after == '=' && (b == ':' || b == '?'):
		sep, next = sepSpaced, i+2
	case b == '=' && i == closed && !is(after, blank):
		return sepTight, next
	case b == '=' && i == closed:
		return sepNone, 0 // "TOKEN= command" empties the variable
	case b == '=':
		sep = sepSpaced
	case b == ':' && after != ':' && (i == closed || closed > end):
		sep = sepColon
	case b == ',' && closed > end:
		sep = sepLoose
	case i > end && closed == end:
		return sepBlank, i
	default:
		return sepNone, 0
	}
	next = s.skip(next, blank)
	if sep == sepLoose && !is(s.at(s.skip(next, backslash)), quote) {
		return sepNone, 0
	}
	return sep, next
}

// randomAt reports whether something that looks random starts at i.
func (s *scanner) randomAt(i int) bool {
	if is(s.at(i), quote) {
		i++
	}
	return looksRandom(s.text[i:s.until(i, min(i+64, len(s.text)), space|quote|bracket|operator|comma)])
}

// inQuery reports whether the name at start is a parameter of a URL.
func (s *scanner) inQuery(start int) bool {
	return s.at(start-1) == '&' || s.at(start-1) == '?' || s.follows(start, "&amp;")
}

// value masks the value at i of the name at nameStart.
func (s *scanner) value(n name, sep separator, nameStart, i int) {
	if s.at(i) == 'b' || s.at(i) == 'r' || s.at(i) == 'f' || s.at(i) == '$' {
		if next := s.at(i + 1); next == '"' || next == '\'' {
			i++ // a prefixed string
		}
	}
	if start, end, ok := s.quoted(i); ok {
		s.literal(n, start, end)
		return
	}
	if s.header(n, i, min(i+maxValueLen, len(s.text))) {
		return
	}
	end := s.bareEnd(i)
	if sep != sepTight && isCommonWord(s.text[i:end]) && s.has(end, " = ") {
		if start, end, ok := s.quoted(end + 3); ok { // password: str = "..."
			s.literal(n, start, end)
		}
		return
	}
	if sep == sepTight && (n.caps || n.flag || s.inQuery(nameStart)) {
		if !s.isCall(i, end) {
			s.literal(n, i, end)
		}
		return
	}
	if !s.isCode(n, sep, nameStart, i, end) {
		s.literal(n, i, end)
	}
}

// isCall reports whether text[start:end] begins as f(...) or a[...] does.
func (s *scanner) isCall(start, end int) bool {
	i := s.until(start, end, bracket)
	b := s.at(i)
	return (b == '(' || b == '[' || b == '{') && only(s.text[start:i], ident|dot) && !looksRandom(s.text[start:i])
}

// isCode reports whether the unquoted value text[start:end] is more likely an
// expression, a type or prose than a secret.
func (s *scanner) isCode(n name, sep separator, nameStart, start, end int) bool {
	value := s.text[start:end]
	seen := classesOf(value)
	switch {
	case len(value) < 3 || s.isCall(start, end) || isCommonWord(value):
		return true
	case seen&(bracket|comma) == 0 && looksRandom(value):
		return false
	case !is(value[0], alnum) || seen&bracket != 0 || seen&dot != 0 && is(value[0], letter) && seen&digit == 0:
		return true
	case seen&digit != 0 && (sep != sepColon || is(s.at(start-1), blank) || n.kind == kindPassword):
		return len(value) < 4 || only(value, ident|dot) && seen&dot != 0
	}
	// Letters alone: a secret only where nothing suggests code or a sentence.
	if sep == sepTight {
		return s.at(nameStart-1) == '(' || s.at(end) == ',' || s.at(end) == ')' || s.at(end) == '}' ||
			n.kind != kindPassword && (namesSecret(value) || s.at(end) == ';')
	}
	if !s.endsLine(end) || sep == sepColon && !is(s.at(start-1), blank) {
		return true
	}
	if !n.caps && only(value, ident) && (seen&(upper|underscore) != 0 || sep == sepSpaced && namesSecret(value)) {
		return true
	}
	if n.kind == kindPassword || n.caps {
		return false
	}
	return sep == sepSpaced && len(value) < 8 || !s.startsLine(nameStart)
}

func namesSecret(value []byte) bool { return classify(value).kind != "" }

// endsLine reports whether only a comment or a closing quote follows offset i.
func (s *scanner) endsLine(i int) bool {
	next := s.at(s.skip(i, blank))
	return is(next, newline) || next == '#' || is(s.at(i), quote|backslash)
}

// startsLine reports whether no word comes just before offset i on its line.
func (s *scanner) startsLine(i int) bool {
	i = s.back(i, i-64, blank)
	return !is(s.at(i-1), letter) || s.at(i-2) == '\\'
}
