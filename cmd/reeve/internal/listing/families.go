package listing

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// Arrange takes threads, oldest first, and puts them in a list's order. Unless all are wanted, it leaves out those that need nobody.
func Arrange(threads []record.Thread, all bool) []record.Thread {
	return slices.DeleteFunc(byFamily(threads), func(t record.Thread) bool { return !all && isOutOfSight(t) })
}

func isOutOfSight(t record.Thread) bool {
	isDoneForParent := t.Parent != "" && t.Status == record.Idle && !t.QueueHeld && !t.Unread && t.Outside == ""
	return t.PendingRequests == 0 && (wording.PutAside(t) != "" || isDoneForParent)
}

// byFamily puts each thread's children right after it. One whose parent is not among them stands alone.
func byFamily(threads []record.Thread) []record.Thread {
	children, ordered := map[string][]record.Thread{}, threads[:0:0]
	listed := map[string]string{}
	for _, t := range threads { // oldest first, and so parents first
		listed[t.ID] = t.ID
		children[listed[t.Parent]] = append(children[listed[t.Parent]], t)
	}
	var add func(parent string)
	add = func(parent string) {
		for _, t := range children[parent] {
			ordered = append(ordered, t)
			add(t.ID)
		}
	}
	add("")
	return ordered
}
