package record

import (
	"fmt"
	"iter"
	"slices"
)

// State is a set of whole records. Within a kind they are in order of creation.
type State struct {
	Threads   []Thread   `json:"threads,omitempty"`
	Sessions  []Session  `json:"sessions,omitempty"`
	Runs      []Run      `json:"runs,omitempty"`
	Subagents []Subagent `json:"subagents,omitempty"`
	Tasks     []Task     `json:"tasks,omitempty"`
	Requests  []Request  `json:"requests,omitempty"`
	Items     []Item     `json:"items,omitempty"`
}

// Add appends a copy of a record, given by value or by pointer.
func (s *State) Add(r Record) {
	added := add(&s.Threads, r) || add(&s.Sessions, r) || add(&s.Runs, r) ||
		add(&s.Subagents, r) || add(&s.Tasks, r) || add(&s.Requests, r) || add(&s.Items, r)
	if !added {
		panic(fmt.Sprintf("record: %T is not a record", r))
	}
}

// Grow makes room for more records of each kind. They are large, so to grow a long list step by step costs more than to fill it.
func (s *State) Grow(more map[Kind]int) {
	s.Threads = slices.Grow(s.Threads, more[KindThread])
	s.Sessions = slices.Grow(s.Sessions, more[KindSession])
	s.Runs = slices.Grow(s.Runs, more[KindRun])
	s.Subagents = slices.Grow(s.Subagents, more[KindSubagent])
	s.Tasks = slices.Grow(s.Tasks, more[KindTask])
	s.Requests = slices.Grow(s.Requests, more[KindRequest])
	s.Items = slices.Grow(s.Items, more[KindItem])
}

func add[R Record](list *[]R, r any) bool {
	switch r := r.(type) {
	case R:
		*list = append(*list, r)
	case *R:
		*list = append(*list, *r)
	default:
		return false
	}
	return true
}

// All yields every record by value, in the order of Kinds.
func (s *State) All() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		_ = each(s.Threads, yield) && each(s.Sessions, yield) && each(s.Runs, yield) &&
			each(s.Subagents, yield) && each(s.Tasks, yield) && each(s.Requests, yield) && each(s.Items, yield)
	}
}

func each[R Record](list []R, yield func(Record) bool) bool {
	for _, r := range list {
		if !yield(r) {
			return false
		}
	}
	return true
}

// Change is what one transaction did, as clients see it.
type Change struct {
	State
	Text    []Text   `json:"text,omitempty"`
	Deleted []string `json:"deleted,omitempty" doc:"Threads that are gone, with all they owned."`
}

// Empty reports whether the change says nothing.
func (c *Change) Empty() bool {
	records := len(c.Threads) + len(c.Sessions) + len(c.Runs) + len(c.Subagents) + len(c.Tasks) + len(c.Requests) + len(c.Items)
	return records+len(c.Text)+len(c.Deleted) == 0
}

// Text is a piece appended to an item.
type Text struct {
	Item   string `json:"item"`
	Offset int    `json:"offset" doc:"In bytes."`
	Text   string `json:"text"`
}

// Page is one page of a list.
type Page[R any] struct {
	Items []R    `json:"items"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page, if there is one."`
}

// Event is one event of the stream.
type Event struct {
	Type EventType
	// ID, which a snapshot and a change have, resumes the stream after this event.
	ID string
	// Change is the data of a snapshot or a change.
	Change Change
}

// EventType names an event. A client ignores those that it does not know.
type EventType string

// The events.
const (
	EventSnapshot EventType = "snapshot" // replaces all that the client has
	EventChange   EventType = "change"   // is applied as a whole
	EventLive     EventType = "live"     // the client is now up to date
	EventPing     EventType = "ping"     // the link works
)

// Deletion is what the deletion of a family has left on the disk.
type Deletion struct {
	KeptWorktrees []KeptWorktree `json:"kept_worktrees,omitempty"`
}

// KeptWorktree is one that may hold work which is stored nowhere else.
type KeptWorktree struct {
	Worktree
	Worker string `json:"worker,omitempty"`
	Reason string `json:"reason"`
}
