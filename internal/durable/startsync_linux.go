package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

// StartSync sets the disk to work on what was written to f, and does not wait.
// It promises nothing: the [Sync] that follows is shorter, and reports any fault.
func StartSync(f *os.File) { _ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) }
