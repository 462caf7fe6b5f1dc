//go:build !linux

package process

// CanLimit says whether Limits have any effect on this system.
const CanLimit = false

func ownDescendants() []int { return nil }

func residentMemory(int) int64 { return 0 }

func shareOfMemory(int) int64 { return 0 }
