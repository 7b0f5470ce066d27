package faults

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/elydora/elydora-hook/internal/journal"
	"github.com/elydora/elydora-hook/internal/testenv"
)

// A fault is what happens to the chosen call, and to the calls after it.
type fault struct {
	name    string
	errno   unix.Errno
	lasting bool // every later write in the home fails too
	kill    bool
	rare    bool // tried only with ELYDORA_TEST_ALL=1
}

var allFaults = []fault{
	{name: "no space", errno: unix.ENOSPC, rare: true},
	{name: "I/O error", errno: unix.EIO},
	{name: "no permission", errno: unix.EACCES, rare: true},
	{name: "no space from then on", errno: unix.ENOSPC, lasting: true},
	{name: "killed", errno: unix.EIO, kill: true},
}

func thorough() bool { return os.Getenv("ELYDORA_TEST_ALL") != "" }

// A trial is one run with one fault.
type trial struct {
	*testenv.Home
	testenv.Result
	fault fault
	at    step
}

func (t trial) Errorf(format string, args ...any) {
	t.T.Helper()
	t.T.Errorf("at %s: %s\n%s", strings.ReplaceAll(t.at.String(), t.Dir, "~"), fmt.Sprintf(format, args...), t.Result)
}

// succeeds runs a command with no fault, which must work.
func (t trial) succeeds(args ...string) {
	t.T.Helper()
	if got := t.Run(args...); got.Exit != 0 {
		t.Errorf("then %q gave %s", args, got)
	}
}

// eachCallInTurn runs a command once for each fault at each of its file system calls, always from the home that prepare made.
func eachCallInTurn(t *testing.T, prepare func(*testenv.Home) (stdin string), args []string, check func(trial)) {
	t.Parallel()
	for _, f := range allFaults {
		if f.rare && !thorough() {
			continue
		}
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			h := testenv.New(t)
			stdin := prepare(h)
			restore := snapshot(h)
			for chosen := 1; !t.Failed(); chosen++ {
				tr, seen := trial{Home: h, fault: f}, 0
				tr.Result = traced(h, stdin, args, func(s step) unix.Errno {
					if seen++; seen == chosen {
						if tr.at = s; f.kill {
							_ = unix.Kill(s.pid, unix.SIGKILL)
						}
						return f.errno
					}
					if seen > chosen && f.lasting && strings.HasPrefix(s.path, h.Dir) && (s.name == "write" || s.name == "mkdir") {
						return f.errno
					}
					return 0
				})
				if seen < chosen {
					if chosen < 10 {
						t.Errorf("only %d calls were seen", seen)
					}
					return
				}
				check(tr)
				restore()
			}
		})
	}
}

// snapshot returns a function that puts the home back as it is now.
func snapshot(h *testenv.Home) func() {
	saved := h.T.TempDir()
	mirror(h, h.Dir, saved)
	return func() {
		h.Must(journal.RemoveTempSpools(h.State))
		h.Must(os.RemoveAll(h.Dir))
		mirror(h, saved, h.Dir)
	}
}

func mirror(h *testenv.Home, from, to string) {
	h.Must(filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		target := to + strings.TrimPrefix(path, from)
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return os.MkdirAll(target, info.Mode().Perm())
		case info.Mode()&0o100 != 0:
			return os.Link(path, target) // the program is large, and only ever replaced
		}
		if err := os.WriteFile(target, []byte(h.Read(path)), info.Mode().Perm()); err != nil {
			return err
		}
		return os.Chtimes(target, info.ModTime(), info.ModTime())
	}))
}
