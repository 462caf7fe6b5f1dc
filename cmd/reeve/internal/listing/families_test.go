package listing

import (
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestAChildFollowsItsParentWhileItNeedsSomebody(t *testing.T) {
	thread := func(id, parent string, status record.Status) record.Thread {
		return record.Thread{Header: record.Header{ID: id, Status: status}, Parent: parent}
	}
	threads := []record.Thread{
		thread("a", "", record.Working), thread("b", "", record.Idle),
		thread("done", "a", record.Idle), thread("busy", "a", record.Working), thread("orphan", "unlisted", record.Working),
	}
	for all, want := range map[bool]string{false: "a busy b orphan", true: "a done busy b orphan"} {
		var ids []string
		for _, listed := range Arrange(threads, all) {
			ids = append(ids, listed.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
