package durable_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/elydora/elydora-hook/internal/durable"
)

func TestOnlyTheTemporaryFilesOfEndedProcessesAreRemoved(t *testing.T) {
	ended := exec.Command(os.Args[0], "-test.run=^$")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	dir, pid := t.TempDir(), strconv.Itoa(ended.Process.Pid)
	for path, stays := range map[string]bool{
		durable.TempName(dir):                           true,
		filepath.Join(dir, pid+"-notes"):                true,
		filepath.Join(dir, durable.TempPrefix+pid):      true,
		filepath.Join(dir, durable.TempPrefix+pid+"-A"): false,
	} {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		durable.RemoveAbandoned(dir)
		if _, err := os.Lstat(path); (err == nil) != stays {
			t.Errorf("%s: %v", path, err)
		}
	}
}
