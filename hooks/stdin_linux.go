package hooks

import (
	"os"
	"syscall"
	"time"
	"unsafe"
)

// readable reports whether a read of stdin would return at once. It gives the host a moment to write.
func readable(stdin *os.File) bool {
	const pollIn = 1
	watched := struct {
		fd               int32
		wanted, happened int16
	}{fd: int32(stdin.Fd()), wanted: pollIn}
	wait := syscall.NsecToTimespec(int64(10 * time.Millisecond))
	_, _, errno := syscall.Syscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&watched)), 1, uintptr(unsafe.Pointer(&wait)), 0, 0, 0)
	return errno == 0 && watched.happened&pollIn != 0
}

// widen lets a large payload through a pipe in fewer turns of host and hook.
func widen(stdin *os.File) {
	const setPipeSize, size = 1031, 1 << 20
	_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, stdin.Fd(), setPipeSize, size) // it need not be a pipe
}
