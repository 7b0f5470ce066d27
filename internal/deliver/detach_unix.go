//go:build unix

package deliver

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// startDetached gives the program nothing of this process: no stream, session, folder or variable.
func startDetached(program string, args ...string) error {
	// A host waits for every copy of its pipes to close, also those that it leaked to the hook.
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
