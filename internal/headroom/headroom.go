// Package headroom grows a goroutine's stack in one step.
//
// A hook lives for about a millisecond, much of it spent on page faults. A stack
// starts at 2 KiB and doubles, and each size that it passes through takes fresh
// pages and a copy. The package imports nothing, so that the main goroutine's
// stack is grown before the standard library starts.
package headroom

func init() { Grow() }

// Grow makes the caller's stack 16 KiB, which is enough for a whole call.
func Grow() { reserve(false) }

// reserve has a large frame, and never touches it.
//
//go:noinline
func reserve(touch bool) {
	if touch {
		var frame [10 << 10]byte
		keep(&frame)
	}
}

//go:noinline
func keep(*[10 << 10]byte) {}
