// Package hooks lets one Go program serve as a hook in every supported coding agent.
//
//	app := hooks.New(hooks.Config{Name: "no-push"})
//	app.OnPreToolUse(func(_ context.Context, e *hooks.Event) (hooks.Decision, error) {
//		if slices.Contains(e.Commands, "git push") {
//			return hooks.Deny("Pushing is for people."), nil
//		}
//		return hooks.Decision{}, nil
//	})
//	os.Exit(app.Run())
//
// [App.Run] reads the payload, identifies the host, runs middleware and
// handlers, and writes the answer in that host's own form.
package hooks

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/elydora/elydora-hook/internal/probe"
	"github.com/elydora/elydora-hook/platforms"
)

// Config sets up an [App]. Every field may be left out.
type Config struct {
	// Name is what messages call the program.
	Name string
	// Args is the command line, program name first. The default is os.Args.
	Args []string
	IO   IO
	// Env looks up an environment variable. The default is os.Getenv.
	Env func(name string) string
	// Logger hears of faults and of events that no handler took. The default
	// drops them, because hosts show a hook's stderr as an error.
	Logger Logger
	// DenyOnError makes a handler's error, panic or missed deadline deny a tool
	// call, a permission or a prompt. By default they pass.
	DenyOnError bool
	// Timeout is how long the handlers may take together. The default is 5 s,
	// well inside the 10 s after which an installed hook is killed and ignored.
	Timeout time.Duration
}

// IO is the hook's streams. The defaults are the process's own.
type IO struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Logger takes diagnostics. A *log.Logger is one.
type Logger interface {
	Printf(format string, args ...any)
}

type silent struct{}

func (silent) Printf(string, ...any) {}

// A Handler decides on an event.
type Handler func(context.Context, *Event) (Decision, error)

// Middleware wraps the handlers. It sees every call: denied, unreadable and unhandled ones too.
// next returns the decision that the host will get, along with any fault of the handlers.
type Middleware func(next Handler) Handler

// An App is a set of handlers, and answers one event each time it is run.
type App struct {
	config     Config
	routes     []route
	middleware []Middleware
}

// A route is a handler with the events that it takes: a phase on any host, or one event of one host.
type route struct {
	phase       Phase
	host, event string
	handle      Handler
}

func (r route) takes(e *Event) bool {
	return r.phase == e.Phase || (r.host == e.Host && r.event == e.Name)
}

// New returns an app with no handlers.
func New(config Config) *App {
	if config.Name == "" {
		config.Name = "hook"
	}
	if config.Args == nil {
		config.Args = os.Args
	}
	if config.IO.Stdin == nil {
		config.IO.Stdin = os.Stdin
	}
	if config.IO.Stdout == nil {
		config.IO.Stdout = os.Stdout
	}
	if config.IO.Stderr == nil {
		config.IO.Stderr = os.Stderr
	}
	if config.Env == nil {
		config.Env = os.Getenv
	}
	if config.Logger == nil {
		config.Logger = silent{}
	}
	if config.Timeout <= 0 {
		config.Timeout = 5 * time.Second
	}
	return &App{config: config}
}

// Use adds middleware. The first added is the outermost.
func (a *App) Use(middleware Middleware) { a.middleware = append(a.middleware, middleware) }

// OnPreToolUse adds a handler that runs before each tool call, on every host.
func (a *App) OnPreToolUse(handle Handler) { a.onPhase(platforms.PreTool, handle) }

// OnPostToolUse adds a handler that runs after each tool call that the host reports, failed ones too.
func (a *App) OnPostToolUse(handle Handler) { a.onPhase(platforms.PostTool, handle) }

func (a *App) onPhase(phase Phase, handle Handler) {
	a.routes = append(a.routes, route{phase: phase, handle: handle})
}

// Run answers the event and returns the exit code, which the program must exit with.
func (a *App) Run() int { return a.RunContext(context.Background()) }

// RunContext is [App.Run] with a context for the handlers. Its end counts as a missed deadline.
func (a *App) RunContext(ctx context.Context) int {
	e := a.receive(ctx)
	var answer platforms.Answer
	if string(e.Raw) == probe.Payload {
		reason := probe.Reason(a.config.Name, e.Host, e.Name)
		answer = e.spec.Encode(Deny(reason))
		answer.Stderr = []byte(reason + "\n")
	} else {
		answer = e.spec.Encode(a.decide(ctx, e))
	}
	a.write(a.config.IO.Stdout, answer.Stdout)
	a.write(a.config.IO.Stderr, answer.Stderr)
	return answer.Exit
}

func (a *App) write(w io.Writer, b []byte) {
	if len(b) == 0 {
		return
	}
	if _, err := w.Write(b); err != nil {
		a.config.Logger.Printf("writing the answer: %v", err)
	}
}
