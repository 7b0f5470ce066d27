//go:build !linux

package durable

import "os"

// StartSync does nothing here: all the work is left to [Sync].
func StartSync(*os.File) {}
