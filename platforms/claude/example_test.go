package claude_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/platforms/claude"
)

// The agent is sent back to work once. A program would end in os.Exit(app.Run()).
func Example() {
	app := hooks.New(hooks.Config{Name: "review-hooks"})
	app.Claude().OnStop(func(e *claude.StopEvent) *claude.Response {
		if e.StopHookActive {
			return claude.Allow()
		}
		return claude.Block("Run the tests first.")
	})

	fmt.Printf("%s", app.Answer(context.Background(), []byte(`{"stop_hook_active":false}`), "Stop").Stdout)
	// Output: {"decision":"block","reason":"Run the tests first."}
}

// Raw has the fields that are not typed.
func ExampleBaseInput() {
	app := hooks.New(hooks.Config{Name: "review-hooks"})
	app.Claude().OnStop(func(e *claude.StopEvent) *claude.Response {
		var more struct{ Effort struct{ Level string } }
		if json.Unmarshal(e.Raw, &more) == nil {
			fmt.Println(e.SessionID, more.Effort.Level)
		}
		return nil
	})

	app.Answer(context.Background(), []byte(`{"session_id":"s1","effort":{"level":"medium"}}`), "Stop")
	// Output: s1 medium
}
