package mask

import (
	"strings"
	"testing"
)

// random returns n letters and digits that look like part of a key.
func random(n int) string {
	return strings.Repeat("q7Zk2Vx9Bm4Tj8Lw3Hc6Rd5Np", n/25+1)[:n]
}

// split takes a case in which «kind|secret» marks what must be masked, and
// returns the input, the output and the count.
func split(marked string) (in, want string, count int) {
	for {
		before, rest, found := strings.Cut(marked, "«")
		in, want = in+before, want+before
		if !found {
			return in, want, count
		}
		kind, rest, _ := strings.Cut(rest, "|")
		secret, rest, _ := strings.Cut(rest, "»")
		in, want, marked = in+secret, want+"[masked:"+kind+"]", rest
		count++
	}
}

func check(t *testing.T, mask func([]byte) ([]byte, int), marked string) {
	t.Helper()
	in, want, wantCount := split(marked)
	input := []byte(in)
	got, count := mask(input)
	if string(got) != want || count != wantCount {
		t.Errorf("masking %q\n got %q (%d)\nwant %q (%d)", in, got, count, want, wantCount)
		return
	}
	if string(input) != in {
		t.Errorf("masking %q changed the input", in)
	}
	if again, n := mask(got); string(again) != want || n != 0 {
		t.Errorf("masking %q again gave %q (%d)", want, again, n)
	}
}

func TestText(t *testing.T) {
	for _, marked := range []string{
		"PASSWORD=«password|hunter2»; rm -rf x",
		`{"password":"«password|letmein»"}`,
		"git clone https://u:«url-password|pw1»@host/x",
		"echo «github-token|gh" + "p_" + random(36) + "»",
		`curl -H "Authorization: Bearer «token|abc123»" -u me:«password|pw» x`,
		"max_tokens: 100", "token = next()", "password: string", "TOKEN=$TOKEN", "--token-file /x", "PWD=/home/x",
	} {
		check(t, Text, marked)
	}
}
