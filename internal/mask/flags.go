package mask

import "bytes"

// isUserFlag reports whether flag takes "user:password" in curl.
func isUserFlag(flag []byte) bool {
	switch string(flag) {
	case "-u", "-U", "--user", "--proxy-user":
		return true
	}
	return false
}

// programFlag masks the value of a flag that is secret only in some programs.
// The flag is the word text[start:end], which may hold the value's first bytes.
func (s *scanner) programFlag(start, end int) bool {
	if !is(s.at(start-1), blank) || end-start < 2 {
		return false
	}
	before := s.count
	flag, value := s.text[start:end], s.skip(end, blank|equals)
	if flag[1] != '-' && len(flag) > 2 {
		flag, value = flag[:2], start+2
	}
	joined := value == start+2
	password := name{kind: kindPassword, flag: true}
	switch {
	case isUserFlag(flag):
		if s.inCommand(start, "curl ") {
			s.userPassword(s.argument(value))
		}
	case string(flag) == "-b":
		if s.inCommand(start, "curl ") {
			s.cookies(s.argument(value))
		}
	case string(flag) == "-a":
		if !joined && s.inCommand(start, "redis-cli ") {
			s.flagValue(password, value)
		}
	case string(flag) == "-p":
		if joined && s.inCommand(start, "mysql", "mariadb") || s.follows(start, "sshpass ") ||
			s.inCommand(start, "docker login ", "podman login ", "az login ", "registry login ") {
			s.flagValue(password, value)
		}
	}
	return s.count > before
}

// inCommand reports whether one of the programs is named shortly before offset
// i, in the same command.
func (s *scanner) inCommand(i int, programs ...string) bool {
	from := max(i-512, 0)
	for _, program := range programs {
		for at := from; ; {
			n := bytes.Index(s.text[at:i], []byte(program))
			if n < 0 {
				break
			}
			at += n + len(program)
			if s.sameCommand(at, i) {
				return true
			}
		}
	}
	return false
}

func (s *scanner) sameCommand(start, end int) bool {
	for i := end - 1; i >= start; i-- {
		switch s.text[i] {
		case '\n':
			if !s.follows(i, "\\") && !s.follows(i, "\\\r") {
				return false
			}
		case '&', '|':
			if s.at(i+1) == ' ' {
				return false
			}
		}
	}
	return true
}

// argument returns the bounds of the shell word at i, without its quotes.
func (s *scanner) argument(i int) (start, end int) {
	if start, end, ok := s.quoted(i); ok {
		return start, end
	}
	return i, s.bareEnd(i)
}

// flagValue masks the argument at i.
func (s *scanner) flagValue(n name, i int) {
	start, end := s.argument(i)
	if start > i || s.at(i) != '-' && !isCommonWord(s.text[start:end]) && !isMetavariable(s.text[start:end]) {
		s.literal(n, start, end)
	}
}

// isMetavariable recognises the TOKEN of "--token TOKEN" in a help text.
func isMetavariable(value []byte) bool {
	return len(value) > 0 && (value[0] == '[' || only(value, upper|underscore) && classify(value).kind != "")
}
