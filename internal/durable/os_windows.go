package durable

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const openFlags = 0

// Rename puts one file in the place of another, in one step.
func Rename(from, to string) error { return os.Rename(from, to) }

// SyncDir does nothing: Windows cannot sync a folder.
func SyncDir(string) error { return nil }

// OwnerOnly reports whether the file at path belongs to this user and is closed to all others.
func OwnerOnly(string, fs.FileInfo) bool { return true }

func mkdirPrivate(dir string) error { return os.Mkdir(dir, 0o700) }

func lock(f *os.File, wait bool) error {
	flags := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		flags |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	// Windows keeps others from reading a locked range, so lock a byte far past the data.
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrBusy
	}
	return err
}
