// Package record holds Reeve's plain data: the records that it stores and
// serves, the commands that change them, and the changes that result.
//
// It knows nothing of actors, storage, HTTP or any provider.
package record

import (
	"encoding/json"
	"strings"
)

// Kind is a kind of record. Its value is the prefix of that kind's ids.
type Kind string

// The kinds of record.
const (
	KindThread   Kind = "thr"
	KindSession  Kind = "ses"
	KindRun      Kind = "run"
	KindSubagent Kind = "sub"
	KindTask     Kind = "tsk"
	KindRequest  Kind = "req"
	KindItem     Kind = "itm"
)

var kinds = map[Kind]struct {
	name   string
	decode func([]byte) (Record, error)
}{
	KindThread:   {"thread", decode[Thread]},
	KindSession:  {"session", decode[Session]},
	KindRun:      {"run", decode[Run]},
	KindSubagent: {"subagent", decode[Subagent]},
	KindTask:     {"task", decode[Task]},
	KindRequest:  {"request", decode[Request]},
	KindItem:     {"item", decode[Item]},
}

func decode[R Record](encoded []byte) (Record, error) {
	var r R
	err := json.Unmarshal(encoded, &r)
	return r, err
}

// Kinds lists every kind, owners before what they own.
func Kinds() []Kind {
	return []Kind{KindThread, KindSession, KindRun, KindSubagent, KindTask, KindRequest, KindItem}
}

// KindOf returns the kind that id's prefix names, or "" if it names none.
func KindOf(id string) Kind {
	prefix, _, found := strings.Cut(id, "_")
	if _, known := kinds[Kind(prefix)]; !found || !known {
		return ""
	}
	return Kind(prefix)
}

// Name is the word for the kind, such as "thread".
func (k Kind) Name() string { return kinds[k].name }

// Decode reads a record of this kind from JSON. The kind must be one of Kinds.
func (k Kind) Decode(encoded []byte) (Record, error) { return kinds[k].decode(encoded) }

// ID returns id with the kind's prefix, whether or not it had it.
func (k Kind) ID(id string) string {
	prefix := string(k) + "_"
	return prefix + strings.TrimPrefix(id, prefix)
}
