package stub

import (
	"path"
	"strconv"
)

// speaker is the session that a script speaks in. A subagent's id is its owner's, a slash and a number.
var (
	speaker = session
	spawned int
)

func spawn(title string) {
	spawned++
	child := path.Join(speaker, strconv.Itoa(spawned))
	update(object{
		"sessionUpdate": "subagent_update", "sessionId": child, "title": title,
		"capabilities": object{"cancel": object{}}, "state": object{"state": "running"},
	})
	speaker = child
}

func endSubagent(id string) {
	send(object{"method": "session/update", "params": object{"sessionId": path.Dir(id), "update": object{
		"sessionUpdate": "subagent_update", "sessionId": id, "state": object{"state": "idle", "stopReason": "cancelled"},
	}}})
}
