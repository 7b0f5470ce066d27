package hooks

import (
	"syscall"
	"time"
)

// nap waits a moment without a timer of Go's.
func nap() {
	moment := syscall.NsecToTimespec(int64(time.Millisecond))
	_ = syscall.Nanosleep(&moment, nil) // a signal only shortens it
}
