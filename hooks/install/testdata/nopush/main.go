// Command nopush is a hook program that installs itself.
package main

import (
	"context"
	"os"
	"slices"

	"github.com/elydora/elydora-hook/hooks"
	"github.com/elydora/elydora-hook/hooks/install"
	"github.com/elydora/elydora-hook/platforms/codex"
)

func main() {
	app := hooks.New(hooks.Config{Name: "no-push"})
	app.OnPreToolUse(func(_ context.Context, e *hooks.Event) (hooks.Decision, error) {
		if slices.Contains(e.Commands, "git push") {
			return hooks.Deny("Pushing is for people."), nil
		}
		return hooks.Decision{}, nil
	})
	if os.Getenv("FIRST_VERSION") == "" {
		app.OnStop(func(context.Context, *hooks.Event) (hooks.Decision, error) { return hooks.Decision{}, nil })
		app.Codex().OnNotify(func(*codex.NotifyEvent) *codex.Response { return codex.Continue() })
	}
	os.Exit(install.Run(app))
}
