package mask

import "bytes"

// webhooks are the addresses whose path is the secret.
var webhooks = [...]struct{ prefix, kind string }{
	{"hooks.slack.com/services/", "slack-webhook"},
	{"hooks.slack.com/workflows/", "slack-webhook"},
	{"hooks.slack.com/triggers/", "slack-webhook"},
	{"discord.com/api/webhooks/", "discord-webhook"},
	{"discordapp.com/api/webhooks/", "discord-webhook"},
}

// url masks the password or webhook path of the URL whose "://" ends at start.
func (s *scanner) url(start int) {
	for i := range webhooks {
		if hook := &webhooks[i]; s.at(start) == hook.prefix[0] && s.has(start, hook.prefix) {
			path := start + len(hook.prefix)
			if end := s.skip(path, word|slash); end-path >= longWordLen {
				s.mask(path, end, hook.kind)
			}
			return
		}
	}
	colon, atSign := s.userInfo(start)
	switch {
	case atSign < 0:
	case colon >= 0 && colon < atSign:
		if colon-start >= longWordLen {
			s.maskToken(start)
		}
		end := s.commandStart(colon+1, atSign, is(s.at(s.back(start-3, start-32, word|plus)-1), quote))
		if !isPlaceholder(s.text[colon+1 : end]) {
			s.scanBetween(max(start, s.done), colon)
			s.mask(colon+1, end, "url-password")
		}
	case atSign-start >= longWordLen && only(s.text[start:atSign], word) && looksRandom(s.text[start:atSign]):
		s.maskValue(start, atSign, kindToken)
	}
}

// userInfo finds the first colon and the last "@" before the host, or -1. It
// lets a password hold the "/", "?" and "#" that people forget to encode.
func (s *scanner) userInfo(start int) (colon, atSign int) {
	colon, atSign = -1, -1
	for i := start; i < len(s.text) && !is(s.text[i], space|quote|backslash); i++ {
		switch s.text[i] {
		case ':':
			if s.has(i, "://") {
				return colon, atSign
			}
			if colon < 0 {
				colon = i
			}
		case '@':
			if atSign >= 0 && colon > atSign || atSign < 0 || only(s.text[atSign+1:i], ^(operator|comma)) || i == atSign+1 {
				atSign = i
			}
		case '[':
			if colon < 0 && !s.has(i, labelStart) || s.has(i, labelStart) {
				return -1, -1
			}
		case '/', '?', '#':
			if colon < 0 || atSign > colon || is(s.at(colon+1), digit) && s.skip(colon+1, digit) == i || s.at(colon+1) == '$' || s.at(colon+1) == '{' {
				return colon, atSign
			}
		}
	}
	return colon, atSign
}

// userPassword masks what follows the colon of "user:password".
func (s *scanner) userPassword(start, end int) {
	colon := bytes.IndexByte(s.text[start:end], ':')
	if colon < 0 {
		return
	}
	colon += start
	user, password := s.text[start:colon], s.text[colon+1:end]
	if len(user) > 0 && only(user, digit) && only(password, digit) || hasPrefix(password, "//") || hasLabel(s.text[start:end]) {
		return // a uid and gid, a URL, or masked already
	}
	s.scanBetween(start, colon)
	s.literal(name{kind: kindPassword}, colon+1, end)
}
