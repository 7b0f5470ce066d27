package otlp

import (
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/elydora/elydora-hook/internal/durable"
)

// readHeaders reads an owner-only file of "Name: value" lines. "Name=value", as
// in OpenTelemetry's variables, will do too. Its errors quote nothing of the file.
func readHeaders(path string) (http.Header, error) {
	data, err := durable.ReadSecret(path)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	for n, line := range strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		at := strings.IndexAny(line, ":=")
		name, value := strings.TrimSpace(line[:max(at, 0)]), strings.TrimSpace(line[at+1:])
		if name == "" || value == "" || strings.ContainsFunc(name, notInName) || strings.ContainsFunc(value, notInValue) {
			return nil, fmt.Errorf(`%s: line %d is not a header; write one "Name: value" a line, in ASCII and without quotes`, path, n+1)
		}
		header.Add(name, value)
	}
	return header, nil
}

func notInName(r rune) bool {
	return notInValue(r) || !(unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r))
}

func notInValue(r rune) bool { return r < ' ' || r > '~' }
