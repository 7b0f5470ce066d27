package qoder_test

import (
	"context"
	"fmt"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/platforms/qoder"
)

// The model is told how the session began. A program would end in os.Exit(app.Run()).
func Example() {
	app := hooks.New(hooks.Config{Name: "review-hooks"})
	app.Qoder().OnSessionStart(func(e *qoder.SessionStartEvent) *qoder.SessionStartResponse {
		return &qoder.SessionStartResponse{AdditionalContext: "This is a " + e.Source + "."}
	})

	fmt.Printf("%s", app.Answer(context.Background(), []byte(`{"source":"resume"}`), "session_start").Stdout)
	// Output: {"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"This is a resume."}}
}
