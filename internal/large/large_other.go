//go:build !linux

package large

func inHugePages(b []byte) []byte { return b }
