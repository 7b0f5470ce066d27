package gemini_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/platforms/gemini"
)

// Reads of .env go to its template. A program would end in os.Exit(app.Run()).
func Example() {
	app := hooks.New(hooks.Config{Name: "review-hooks"})
	app.Gemini().OnBeforeTool(func(e *gemini.BeforeToolEvent) *gemini.BeforeToolResponse {
		var input struct {
			Path string `json:"file_path"`
		}
		if e.ToolName != "read_file" || json.Unmarshal(e.ToolInput, &input) != nil || input.Path != ".env" {
			return gemini.BeforeToolContinue()
		}
		input.Path = ".env.example"
		response, err := gemini.BeforeToolRewriteInputValue(input)
		if err != nil {
			return gemini.BeforeToolDeny(err.Error())
		}
		return response
	})

	payload := []byte(`{"tool_name":"read_file","tool_input":{"file_path":".env"}}`)
	fmt.Printf("%s", app.Answer(context.Background(), payload, "GeminiBeforeTool").Stdout)
	// Output: {"hookSpecificOutput":{"hookEventName":"BeforeTool","tool_input":{"file_path":".env.example"}}}
}
