package process

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// entry is a row of the process table. Its start time tells it from a later process with its number.
type entry struct {
	pid, parent int
	started     string
}

func lookUp(pid int) (entry, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The fields follow the name, which is in parentheses and may contain any.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const parentField, startField = 1, 19
	if err != nil || len(fields) <= startField {
		return entry{}, false
	}
	parent, err := strconv.Atoi(fields[parentField])
	return entry{pid: pid, parent: parent, started: fields[startField]}, err == nil
}

func table() (entries []entry) {
	names, _ := os.ReadDir("/proc") // what could be read is all there is to go by
	for _, name := range names {
		if pid, err := strconv.Atoi(name.Name()); err == nil {
			if e, exists := lookUp(pid); exists {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// descendants lists every process beneath this one.
func descendants() []entry {
	children := map[int][]entry{}
	for _, e := range table() {
		children[e.parent] = append(children[e.parent], e)
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
		delete(children, found[i].pid)
	}
	return found
}

// marked lists the processes that have this KEY=value in their environment.
func marked(mark string) []entry {
	return slices.DeleteFunc(table(), func(e entry) bool {
		environ, _ := os.ReadFile("/proc/" + strconv.Itoa(e.pid) + "/environ") // unreadable ones are not ours
		return !slices.Contains(strings.Split(string(environ), "\x00"), mark)
	})
}

// signalAll signals each process that is still the one listed, and returns how many it reached.
func signalAll(entries []entry, signals ...syscall.Signal) (reached int) {
	for _, listed := range entries {
		// This is a pidfd, so once the check below has passed, no reuse of the number can redirect it.
		process, err := os.FindProcess(listed.pid)
		if err != nil {
			continue
		}
		if now, exists := lookUp(listed.pid); exists && now.started == listed.started {
			for _, signal := range signals {
				if process.Signal(signal) == nil {
					reached++
				}
			}
		}
		_ = process.Release()
	}
	return reached
}
