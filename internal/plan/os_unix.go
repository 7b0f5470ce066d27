//go:build unix

package plan

import (
	"io/fs"
	"os"
	"syscall"
)

const hasModes = true

// keepOwner matters when root edits a user's file, or the file has a shared group.
func keepOwner(path string, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && path != "" {
		_ = os.Lchown(path, int(stat.Uid), int(stat.Gid))
	}
}
