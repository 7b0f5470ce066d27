package deliver

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startDetached gives the program nothing of this process: no stream, console,
// folder or variable. Package exec adds SystemRoot, which sockets need.
func startDetached(program string, args ...string) (err error) {
	const detached = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP
	dir, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	// A host's job object would take the sender down with it, but may forbid leaving.
	for _, flags := range []uint32{detached | windows.CREATE_BREAKAWAY_FROM_JOB, detached} {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{}, &syscall.SysProcAttr{CreationFlags: flags}
		if err = cmd.Start(); err == nil {
			return cmd.Process.Release()
		}
	}
	return err
}
