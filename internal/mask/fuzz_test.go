package mask

import (
	"bytes"
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzValue(f *testing.F) {
	for _, marked := range slices.Concat(tokenCases(), secretCases(), commandCases(), privateKeyCases(), ordinaryCases()) {
		in, _, _ := split(marked)
		f.Add([]byte(nil), []byte(in)) // without a name, Value is Text
	}
	for _, name := range []string{"password", "Authorization", "cookie", "key", "--token", "-u"} {
		f.Add([]byte(name), []byte("Bearer a:b=c; d"))
	}
	f.Fuzz(func(t *testing.T, name, text []byte) {
		original := bytes.Clone(text)
		masked, count := Value(name, text)
		if !bytes.Equal(text, original) {
			t.Fatalf("changed the input %q", original)
		}
		if (count == 0) != bytes.Equal(masked, text) {
			t.Fatalf("%q became %q with a count of %d", text, masked, count)
		}
		if utf8.Valid(text) && !utf8.Valid(masked) {
			t.Fatalf("%q became %q, which is not UTF-8", text, masked)
		}
		if again, _ := Value(name, masked); !bytes.Equal(again, masked) {
			t.Fatalf("under %q,\n%q became\n%q and then\n%q", name, text, masked, again)
		}
		for _, syntax := range []string{"$(", "; ", "| ", "& "} {
			if !bytes.Contains(text, []byte("PRIVATE")) && bytes.Count(masked, []byte(syntax)) < bytes.Count(text, []byte(syntax)) {
				t.Fatalf("%q became %q, which hides %q", text, masked, syntax)
			}
		}
	})
}
