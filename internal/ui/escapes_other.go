//go:build !windows

package ui

import "os"

func obeysEscapes(*os.File) bool { return true }
