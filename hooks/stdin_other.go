//go:build !linux

package hooks

import "os"

// readable cannot tell here, so every payload is read in the background.
func readable(*os.File) bool { return false }

func widen(*os.File) {}
