// Package headroom grows a goroutine's stack in one step.
//
// A hook lives for about a millisecond, much of it spent on page faults. A stack
// starts at 2 KiB and doubles, and each size that it passes through takes fresh
// pages and a copy. The package imports nothing, so that the main goroutine's
// stack is grown before the standard library starts.
package headroom

func init() { Grow() }

// Grow makes the caller's stack 32 KiB. Half would do for a whole call, but Go
// keeps smaller stacks in lists, and touches a page of each to link them.
func Grow() { reserve(false) }

// reserve has a large frame, and never touches it.
//
//go:noinline
func reserve(touch bool) {
	if touch {
		var frame [20 << 10]byte
		keep(&frame)
	}
}

//go:noinline
func keep(*[20 << 10]byte) {}
