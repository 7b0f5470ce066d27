package setup_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/elydora/elydora-hook/internal/state"
	"github.com/elydora/elydora-hook/internal/testenv"
)

// Each rename of an install fails in turn, or is the last thing that the process does.
func TestAFailedInstallLeavesNoHostBroken(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("strace is for Linux")
	}
	strace := testenv.Need(t, "strace")
	for _, fault := range []string{"/^rename:error=EIO", "/^rename:signal=KILL"} {
		t.Run(fault, func(t *testing.T) {
			h := newHome(t, "home")
			const settings, mine = ".gemini/settings.json", "// mine\n{}\n"
			calls, _, _ := strings.Cut(fault, ":")
			failures := 0
			for n := 1; n < 40; n += 1 + n/6 {
				h.Must(os.RemoveAll(h.State.Dir))
				h.Write(settings, mine)
				result := h.Exec(nil, strace, "-f", "-o", os.DevNull, "-e", "trace="+calls, "-e", fmt.Sprint("inject=", fault, ":when=", n),
					testenv.Binary(t), "install", "gemini")
				if strings.HasPrefix(result.Stderr, strace) {
					testenv.Skip(t, "strace may not trace here: "+result.Stderr)
				}
				_, identity := h.State.Live("gemini")
				_, program := os.Stat(h.State.Program())
				switch wired := h.Read(settings) != mine; {
				case wired && (identity != nil || program != nil || result.Exit == 1), !wired && result.Exit == 0:
					t.Fatalf("call %d: wired is %v; %v, %v: %s", n, wired, identity, program, result)
				case result.Exit == 1 && (identity == nil || program == nil):
					t.Fatalf("call %d: left %q", n, h.Snapshot())
				}
				if result.Exit == 0 {
					break
				}
				failures++
			}
			if h.OK("install", "gemini"); failures == 0 || !report(h).Agents[0].Configured {
				t.Errorf("after %d failures: %q", failures, h.Snapshot(state.FolderName))
			}
		})
	}
}
