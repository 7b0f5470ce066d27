package session_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/hooks/session"
	"github.com/elydora/elydora-hook/platforms"
)

// The files that tools wrote are gathered after each call, and read when the session ends.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	touched := session.Store[[]string]{Program: "review-hooks", Name: "touched", Dir: dir}

	app := hooks.New(hooks.Config{Name: "review-hooks"})
	app.OnPostToolUse(func(_ context.Context, e *hooks.Event) (hooks.Decision, error) {
		if e.Kind != platforms.WriteTool {
			return hooks.Decision{}, nil
		}
		return hooks.Decision{}, touched.Update(e.Session, func(paths *[]string) { *paths = append(*paths, e.Paths...) })
	})
	app.OnSessionEnd(func(_ context.Context, e *hooks.Event) (hooks.Decision, error) {
		paths, err := touched.Take(e.Session)
		fmt.Println("to review:", paths)
		return hooks.Decision{}, err
	})

	ctx := context.Background()
	app.Answer(ctx, []byte(`{"session_id":"s","tool_name":"Write","tool_input":{"file_path":"a.go"}}`), "claudecode", "PostToolUse")
	app.Answer(ctx, []byte(`{"session_id":"s","tool_name":"Edit","tool_input":{"file_path":"b.go"}}`), "claudecode", "PostToolUse")
	app.Answer(ctx, []byte(`{"session_id":"s"}`), "claudecode", "SessionEnd")
	// Output: to review: [a.go b.go]
}
