package process

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// CanLimit says whether Limits have any effect on this system.
const CanLimit = true

// ownDescendants follows the kernel's lists of children, so that its cost does not grow with the rest of the machine.
func ownDescendants() []int {
	pids := []int{os.Getpid()}
	for i := 0; i < len(pids); i++ {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pids[i]))
		for _, list := range lists {
			children, _ := os.ReadFile(list) // it may have just ended
			for child := range strings.FieldsSeq(string(children)) {
				if pid, err := strconv.Atoi(child); err == nil {
					pids = append(pids, pid)
				}
			}
		}
	}
	return pids[1:]
}

func residentMemory(pid int) int64 { return sizesIn(pid, "status", "VmRSS:", "VmSwap:") }

// shareOfMemory takes the cruder measure of a process that keeps its pages from view.
func shareOfMemory(pid int) int64 {
	if share := sizesIn(pid, "smaps_rollup", "Pss:", "SwapPss:"); share > 0 {
		return share
	}
	return residentMemory(pid)
}

func sizesIn(pid int, file string, labels ...string) (bytes int64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)) // it may have just ended
	for _, label := range labels {
		var kibibytes int64
		_, rest, _ := strings.Cut(string(text), "\n"+label)
		_, _ = fmt.Sscan(rest, &kibibytes)
		bytes += kibibytes << 10
	}
	return bytes
}
