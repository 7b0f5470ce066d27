package audit_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/hooks/audit"
	"github.com/elydora/elydora-hook/hooks/hookstest"
	"github.com/elydora/elydora-hook/internal/config"
	"github.com/elydora/elydora-hook/internal/record"
	"github.com/elydora/elydora-hook/internal/state"
)

// BenchmarkLargeResult is for profiles: internal/bench times the whole process.
func BenchmarkLargeResult(b *testing.B) {
	source, err := os.ReadFile("../../internal/journal/writer.go")
	if err != nil {
		b.Fatal(err)
	}
	output := record.Marshal(strings.Repeat(string(source), 5<<20/len(record.Marshal(string(source)))))
	payload := `{"tool_name":"Bash","tool_response":{"stdout":` + string(output) + `}}`
	app := hooks.New(hooks.Config{})
	app.Use(audit.Middleware(&state.Home{Dir: b.TempDir()}, config.Masked, false))
	app.OnPostToolUse(func(context.Context, *hooks.Event) (hooks.Decision, error) { return hooks.Decision{}, nil })
	b.SetBytes(int64(len(payload)))
	for b.Loop() {
		hookstest.Feed(b, app, "claudecode", "PostToolUse", payload)
	}
}
