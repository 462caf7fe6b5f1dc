// Package record holds Reeve's plain data: the records that it stores and
// serves, the commands that change them, and the changes that result.
//
// It knows nothing of actors, storage, HTTP or any provider.
package record

import "strings"

// Kind is a kind of record. Its value is the prefix of that kind's ids.
type Kind string

// The kinds of record.
const (
	KindThread   Kind = "thr"
	KindSession  Kind = "ses"
	KindRun      Kind = "run"
	KindSubagent Kind = "sub"
	KindRequest  Kind = "req"
	KindItem     Kind = "itm"
)

var kindNames = map[Kind]string{
	KindThread:   "thread",
	KindSession:  "session",
	KindRun:      "run",
	KindSubagent: "subagent",
	KindRequest:  "request",
	KindItem:     "item",
}

// Kinds lists every kind, owners before what they own.
func Kinds() []Kind {
	return []Kind{KindThread, KindSession, KindRun, KindSubagent, KindRequest, KindItem}
}

// KindOf returns the kind that id's prefix names, or "" if it names none.
func KindOf(id string) Kind {
	prefix, _, found := strings.Cut(id, "_")
	if _, known := kindNames[Kind(prefix)]; !found || !known {
		return ""
	}
	return Kind(prefix)
}

// Name is the word for the kind, such as "thread".
func (k Kind) Name() string { return kindNames[k] }

// ID returns id with the kind's prefix, whether or not it had it.
func (k Kind) ID(id string) string {
	prefix := string(k) + "_"
	return prefix + strings.TrimPrefix(id, prefix)
}
