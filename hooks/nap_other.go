//go:build !linux

package hooks

func nap() {}
