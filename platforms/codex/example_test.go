package codex_test

import (
	"context"
	"fmt"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/platforms/codex"
)

// Notify's JSON is the last argument. A program would end in os.Exit(app.Run()).
func Example() {
	app := hooks.New(hooks.Config{Name: "review-hooks"})
	app.Codex().OnNotify(func(e *codex.NotifyEvent) *codex.Response {
		fmt.Println(e.InputMessages, e.LastAssistantMessage)
		return codex.Continue()
	})

	app.Answer(context.Background(), nil, "notify", `{"input-messages":["Fix it."],"last-assistant-message":"Done."}`)
	// Output: [Fix it.] Done.
}
