package process

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"
)

func lookUp(pid int) (entry, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The fields follow the name, which is in parentheses and may contain any.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const stateField, parentField, leaderField, startField = 0, 1, 3, 19
	if err != nil || len(fields) <= startField {
		return entry{}, false
	}
	parent, parentErr := strconv.Atoi(fields[parentField])
	leader, leaderErr := strconv.Atoi(fields[leaderField])
	started, startErr := strconv.ParseInt(fields[startField], 10, 64)
	return entry{identity{pid, started}, parent, leader, fields[stateField] == "Z"}, errors.Join(parentErr, leaderErr, startErr) == nil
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

// environment is empty for a process that is another user's, dead, or in the middle of an exec.
func environment(pid int) []string {
	environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return strings.FieldsFunc(string(environ), func(r rune) bool { return r == 0 })
}
