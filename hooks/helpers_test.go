package hooks_test

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/elydora/elydora-hook/hooks"
)

const shellCall = `{"session_id":"s","tool_name":"Bash","tool_input":{"command":"ls"}}`

// A logbook is a Logger that keeps what it hears.
type logbook struct{ infos, errors string }

func (l *logbook) Info(message string)  { l.infos += message + "\n" }
func (l *logbook) Error(message string) { l.errors += message + "\n" }

// streams is an IO with a fixed payload.
type streams struct {
	stdin, stdout, stderr string
	readErr               error
	reads                 int
}

func (s *streams) ReadStdin(context.Context) ([]byte, error) {
	s.reads++
	return []byte(s.stdin), s.readErr
}

func (s *streams) WriteStdout(b []byte) error    { s.stdout += string(b); return nil }
func (s *streams) WriteStderr(text string) error { s.stderr += text; return nil }

func says(d hooks.Decision) hooks.Handler {
	return func(context.Context, *hooks.Event) (hooks.Decision, error) { return d, nil }
}

func command(text string) hooks.Decision { return hooks.Rewrite(map[string]string{"command": text}) }

func guarded(config hooks.Config, handlers ...hooks.Handler) *hooks.App {
	app := hooks.New(config)
	for _, handle := range handlers {
		app.OnPreToolUse(handle)
	}
	return app
}

// beforeTool is what Claude Code hears from an app before a shell call.
func beforeTool(ctx context.Context, app *hooks.App) string {
	return text(app.Answer(ctx, []byte(shellCall), "claudecode", "PreToolUse"))
}

// text puts an answer on one line, less what all of Claude Code's answers before a tool repeat.
func text(a hooks.Answer) string {
	out := strings.NewReplacer(`"hookSpecificOutput":{"hookEventName":"PreToolUse",`, "{",
		"permissionDecisionReason", "why", "permissionDecision", "verdict").Replace(string(a.Stdout))
	if a.Exit != 0 || len(a.Stderr) > 0 {
		out += " exit " + strconv.Itoa(a.Exit) + " " + string(a.Stderr)
	}
	return strings.Join(strings.Fields(out), " ")
}

func denied(reason string) string {
	return `{{"verdict":"deny","why":"` + reason + `"}} exit 2 ` + reason
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s: %q lacks %q", what, got, want)
	}
}
