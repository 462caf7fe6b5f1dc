package sim

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// recentRecords is how much of a thread's closed history its snapshot has.
const recentRecords = 8

var errDisk = errors.New("the simulated disk failed")

// disk is the simulated store. It keeps every version of every record, for the checkers.
type disk struct {
	scheduler *scheduler
	writer    task
	onCommit  func(*journal.Commit)
	onNotes   func(journal.Notes)   // before they are applied
	onBegun   func(*journal.Commit) // once its notes and rules are applied, and before its records are, if it has any

	records   map[string]*stored
	all       []*stored            // in order of creation, the deleted too
	ofThread  map[string][]*stored // likewise, the thread first
	ofFamily  map[string][]*stored // likewise, the top-level thread first
	written   []*stored            // by the latest change
	log       []logged
	trust     map[string]record.Decision // by digest
	rules     []record.Rule              // for all threads, oldest first
	notes     map[string]*journal.Notes  // by session
	adoptable bool
	restored  bool   // from a backup, until a daemon has recovered
	pruned    uint64 // cursors before this are of no use

	epoch   string
	queue   []job // the first `syncing` are being written, and the first `synced` have been
	syncing int
	synced  int
	stalled bool

	stalledAt, resumedAt time.Time // of the latest stall

	failWrite bool
	failRead  bool
	failure   error
}

type stored struct {
	record.Header
	current  record.Record
	versions []version
	text     string
	label    string
	gone     uint64   // the change that deleted it
	home     *stored  // its thread, or itself
	attached [][]byte // a run's

	// These repeat current, which a type assertion would copy whole. Those of another kind point to a zero value.
	kind      record.Kind
	live      bool
	asThread  *record.Thread
	asRun     *record.Run
	asTask    *record.Task
	asRequest *record.Request

	// A thread has these.
	parent  *stored
	subtree []*stored // itself, its records and those of the threads beneath it, in order of creation, the deleted too

	// The checkers keep these of a thread.
	spent      record.Usage // by its own providers
	overBudget bool         // as of its family's last commit
	indexedAs  string
	listing    listing // its worker's, as of its family's last commit
	caps       []capping
}

type version struct {
	seq    uint64
	record record.Record
}

type logged struct {
	epoch  string
	at     time.Time
	change record.Change
}

type job struct {
	commit *journal.Commit
	done   func(error)
	err    error
}

func newDisk(s *scheduler, onCommit func(*journal.Commit)) *disk {
	d := &disk{scheduler: s, onCommit: onCommit, records: map[string]*stored{}, ofThread: map[string][]*stored{}, ofFamily: map[string][]*stored{}}
	d.trust = map[string]record.Decision{}
	d.notes = map[string]*journal.Notes{}
	d.onNotes = func(journal.Notes) {}
	d.onBegun = func(*journal.Commit) {}
	d.writer.step = d.step
	return d
}

func (d *disk) open(epoch string) {
	d.epoch = epoch
	d.failure = nil
}

// close loses what is queued. What is being written lands whole, or not at all.
func (d *disk) close() {
	if d.syncing > 0 && d.scheduler.rand.IntN(2) == 0 {
		d.sync()
	}
	d.queue = nil
	d.syncing = 0
	d.synced = 0
	d.failWrite = false
	d.failRead = false
}

func (d *disk) Commit(commit *journal.Commit, done func(error)) {
	d.queue = append(d.queue, job{commit: commit, done: done})
	d.scheduler.wake(&d.writer)
}

func (d *disk) Load(family string, done func(journal.Family, error)) {
	d.Commit(nil, func(err error) {
		if d.failRead {
			d.failRead = false
			err = errDisk
		}
		var state journal.Family
		for _, s := range d.ofFamily[family] {
			if err == nil && s.gone == 0 && (s.is(record.KindThread) || s.live) {
				state.Add(s.current)
			}
		}
		for _, thread := range state.Threads {
			if message := d.lastMessage(thread.ID); message != nil && message.IsClosed() {
				state.Add(message.current)
			}
		}
		for _, session := range state.Sessions {
			notes := d.notes[session.ID]
			if notes == nil {
				continue
			}
			state.Notes = append(state.Notes, *withChanges(nil, *notes))
			for _, id := range notes.Records() {
				if r := d.records[id].current; !r.Live() {
					state.Add(r)
				}
			}
		}
		done(state, err)
	})
}

// withChanges applies a commit's notes to those that are stored, or to none.
func withChanges(notes *journal.Notes, change journal.Notes) *journal.Notes {
	if notes == nil {
		notes = &journal.Notes{Thread: change.Thread, Session: change.Session}
	}
	notes.Progress = cmp.Or(change.Progress, notes.Progress)
	merge(&notes.Refs, change.Refs)
	merge(&notes.Fences, change.Fences)
	merge(&notes.Folded, change.Folded)
	merge(&notes.Grants, change.Grants)
	merge(&notes.Outbox, change.Outbox)
	merge(&notes.Carried, change.Carried)
	return notes
}

func merge[K comparable, V any](table *journal.Table[K, V], changes journal.Table[K, V]) {
	for key, value := range changes {
		if value == nil {
			delete(*table, key)
		} else {
			table.Put(key, value)
		}
	}
}

func (d *disk) Pending(done func(record.State, error)) {
	d.Commit(nil, func(error) {
		var state record.State
		for _, s := range d.all {
			if s.is(record.KindSession) && s.open() {
				state.Add(s.current)
			}
			if s.is(record.KindRequest) && s.open() {
				if !slices.ContainsFunc(state.Threads, func(t record.Thread) bool { return t.ID == s.Thread }) {
					state.Add(d.records[s.Thread].current)
				}
				state.Add(s.current)
			}
		}
		done(state, nil)
	})
}

// lastMessage returns the latest message of a thread's running run, if there is one.
func (d *disk) lastMessage(thread string) *stored {
	for _, s := range slices.Backward(d.thread(thread)) {
		item, _ := s.current.(record.Item)
		if owner := d.records[item.Owner]; item.Kind == record.ItemMessage && item.Size > 0 && owner.is(record.KindRun) && owner.open() {
			return s
		}
	}
	return nil
}

func (d *disk) Rules() ([]record.Rule, error) { return slices.Clone(d.rules), nil }

func (d *disk) LiveFamilies() (families []string, _ error) {
	for _, s := range d.all {
		if s.gone == 0 && s.live {
			families = append(families, d.familyOf(s.ThreadID()))
		}
	}
	slices.Sort(families)
	return slices.Compact(families), nil
}

// familyOf takes a thread that is not stored yet for a top-level one.
func (d *disk) familyOf(thread string) string {
	if s := d.records[thread]; s != nil {
		return cmp.Or(s.asThread.Family, thread)
	}
	return thread
}

func (d *disk) parentOf(thread string) string { return d.records[thread].asThread.Parent }

// beneath reports whether a thread is another, or descends from it.
func (d *disk) beneath(thread, above string) bool {
	for thread != "" && thread != above {
		thread = d.parentOf(thread)
	}
	return thread != ""
}

// within returns the records of a thread and of those beneath it, the deleted too; or all for "".
func (d *disk) within(thread string) []*stored {
	if thread == "" {
		return d.all
	}
	if s := d.records[thread]; s != nil {
		return s.subtree
	}
	return nil
}

// step takes a group of commits through writing, syncing and acknowledging, each a step apart.
func (d *disk) step() (more bool) {
	switch {
	case d.synced > 0:
		next := d.queue[0]
		d.queue = d.queue[1:]
		d.synced--
		next.done(next.err)
	case d.stalled:
		return false
	case d.syncing > 0:
		d.sync()
	case len(d.queue) > 1 && d.scheduler.rand.IntN(3) == 0:
		// The real writer can wake between two commits that the ledger makes for one message.
		d.syncing = 1 + d.scheduler.rand.IntN(len(d.queue)-1)
	default:
		d.syncing = len(d.queue)
	}
	return len(d.queue) > 0
}

func (d *disk) sync() {
	group := d.queue[:d.syncing]
	lands := d.failure == nil
	if d.failWrite && hasCommit(group) {
		// A failed sync does not say whether the data is there.
		d.failWrite, d.failure, lands = false, errDisk, lands && d.scheduler.rand.IntN(2) == 0
	}
	for i := range group {
		group[i].err = d.failure
		if lands && group[i].commit != nil {
			d.apply(group[i].commit)
		}
	}
	d.syncing = 0
	d.synced = len(group)
}

func hasCommit(jobs []job) bool {
	return slices.ContainsFunc(jobs, func(j job) bool { return j.commit != nil })
}

func (d *disk) seq() uint64 { return uint64(len(d.log)) }

func (d *disk) apply(commit *journal.Commit) {
	for _, change := range commit.Notes {
		d.onNotes(change)
		d.notes[change.Session] = withChanges(d.notes[change.Session], change)
	}
	for _, session := range commit.Sessions {
		if session.IsClosed() {
			delete(d.notes, session.ID)
		}
	}
	d.rules = append(d.rules, commit.Rules...)
	d.rules = slices.DeleteFunc(d.rules, func(rule record.Rule) bool { return rule.ID == commit.RemovedRule })
	d.onBegun(commit)
	if commit.Empty() && len(commit.Bulk) == 0 && commit.Receipt == nil {
		return
	}
	d.log = append(d.log, logged{epoch: d.epoch, at: commit.At, change: commit.Change})
	d.written = d.written[:0]
	for r := range commit.All() {
		s := d.records[r.Head().ID]
		if s == nil {
			s = d.create(r, commit.Family)
		}
		d.put(s, r)
		d.written = append(d.written, s)
	}
	for _, attached := range commit.Attached {
		d.records[attached.Run].attached = attached.Contents
	}
	pieces := slices.Concat(commit.Text, commit.Bulk)
	slices.SortStableFunc(pieces, func(a, b record.Text) int { return a.Offset - b.Offset })
	for _, piece := range pieces {
		s := d.records[piece.Item]
		if s == nil {
			continue // the real store would fail, and so does a check
		}
		s.text = s.text[:min(piece.Offset, len(s.text))] + piece.Text
		if item := s.current.(record.Item); !item.IsClosed() {
			item.Text = ""
			item.Size = 0
			item.Truncated = false
			item.Append(s.text)
			d.put(s, item)
		}
	}
	for _, thread := range commit.Deleted {
		for _, s := range d.ofThread[thread] {
			s.gone = d.seq()
			delete(d.notes, s.ID)
		}
	}
	for _, trust := range commit.Trust {
		d.trust[trust.Digest] = trust.Decision
	}
	d.onCommit(commit)
}

// blank has the zero value of each kind. Nothing writes to it.
var blank = stored{asThread: new(record.Thread), asRun: new(record.Run), asTask: new(record.Task), asRequest: new(record.Request)}

// create makes a record's place in each list.
func (d *disk) create(r record.Record, family string) *stored {
	s, head := new(blank), r.Head()
	s.kind = record.KindOf(head.ID)
	switch r := r.(type) {
	case record.Thread:
		s.asThread = new(record.Thread)
		s.parent = d.records[r.Parent]
	case record.Run:
		s.asRun = new(record.Run)
	case record.Task:
		s.asTask = new(record.Task)
	case record.Request:
		s.asRequest = new(record.Request)
	}
	d.records[head.ID] = s
	d.all = append(d.all, s)
	thread := head.ThreadID()
	s.home = d.records[thread]
	d.ofThread[thread] = append(d.ofThread[thread], s)
	d.ofFamily[family] = append(d.ofFamily[family], s)
	for above := s.home; above != nil; above = above.parent {
		above.subtree = append(above.subtree, s)
	}
	return s
}

func (d *disk) put(s *stored, r record.Record) {
	s.Header = r.Head()
	s.current = r
	s.live = r.Live()
	s.versions = append(s.versions, version{d.seq(), r})
	switch r := r.(type) {
	case record.Thread:
		*s.asThread = r
	case record.Run:
		*s.asRun = r
	case record.Task:
		*s.asTask = r
	case record.Request:
		*s.asRequest = r
	}
}

// at returns the record as it was after a change, or nil if there was none.
func (s *stored) at(seq uint64) record.Record {
	for _, v := range slices.Backward(s.versions) {
		if v.seq <= seq && (s.gone == 0 || seq < s.gone) {
			return v.record
		}
	}
	return nil
}

// thread returns a thread and then its records, or nothing if it has been deleted.
func (d *disk) thread(id string) []*stored {
	if records := d.ofThread[id]; len(records) > 0 && records[0].gone == 0 {
		return records
	}
	return nil
}

func (d *disk) cursor(seq uint64) persistence.Cursor {
	if seq == 0 {
		return persistence.Cursor{}
	}
	return persistence.Cursor{Epoch: d.log[seq-1].epoch, Seq: seq}
}

func (d *disk) Snapshot(thread string) (state record.State, _ persistence.Cursor, _ error) {
	records := d.within(thread)
	for i, s := range records {
		recent := thread != "" && i >= len(records)-recentRecords
		if s.gone == 0 && (recent || promised(s.current, thread)) {
			state.Add(s.current)
		}
	}
	return state, d.cursor(d.seq()), nil
}

// promised reports whether a record of the followed thread, or of any for "", must be in a client's view.
func promised(r record.Record, followed string) bool {
	switch r := r.(type) {
	case record.Thread:
		return followed != "" || !r.Archived
	case record.Item:
		return followed != "" && r.Live()
	}
	return r.Live()
}

func (d *disk) Changes(thread string, after persistence.Cursor) (changes []persistence.Logged, next persistence.Cursor, _ error) {
	if after.Seq < d.pruned || after.Seq > d.seq() || after.Seq > 0 && d.cursor(after.Seq) != after {
		return nil, after, persistence.ErrUnusable
	}
	next = after
	for last := min(after.Seq+1+d.scheduler.rand.Uint64N(6), d.seq()); next.Seq < last; {
		next = d.cursor(next.Seq + 1)
		if change := d.seenBy(thread, d.log[next.Seq-1].change); !change.Empty() {
			changes = append(changes, persistence.Logged{Cursor: next, Change: change})
		}
	}
	return changes, next, nil
}

func (d *disk) seenBy(followed string, whole record.Change) (seen record.Change) {
	if followed == "" {
		whole.Items = nil
		whole.Text = nil
		return whole
	}
	for r := range whole.All() {
		if d.beneath(r.Head().ThreadID(), followed) {
			seen.Add(r)
		}
	}
	for _, piece := range whole.Text {
		if d.beneath(d.records[piece.Item].Thread, followed) {
			seen.Text = append(seen.Text, piece)
		}
	}
	if slices.Contains(whole.Deleted, followed) {
		seen.Deleted = whole.Deleted
	}
	return seen
}
