package persistence

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/reeve-runtime/reeve/actors/record"
)

// unhurriedWait is how long an unhurried commit waits for another to share its sync.
const unhurriedWait = 2 * time.Millisecond

// job is a write, or with none a turn in the same line.
type job struct {
	write     func(*bolt.Tx) error
	unhurried bool
	done      func(error)
}

// Commit queues a commit, and calls done from the writer once it is durable.
// After one has failed all fail, since later ones may rest on it.
func (s *Store) Commit(commit *record.Commit, done func(error)) {
	s.enqueue(job{unhurried: commit.Unhurried, done: done, write: func(tx *bolt.Tx) error {
		b := bucketsOf(tx)
		b.log.FillPercent = 1 // it only grows at its end
		return errors.Join(b.apply(commit, s.epoch), s.prune(b, commit.At))
	}})
}

// Load gives done a family's threads, their live records uncut, and last the latest
// message of each running run, once all earlier commits are durable.
func (s *Store) Load(family string, done func(record.State, error)) {
	s.enqueue(job{done: func(err error) {
		if err != nil {
			done(record.State{}, err)
			return
		}
		done(read(s, func(b buckets) (record.State, error) { return b.load(family) }))
	}})
}

// Pending gives done the pending requests and their threads, once all earlier commits are durable. No commit waits for it.
func (s *Store) Pending(done func(record.State, error)) {
	s.enqueue(job{done: func(error) { go func() { done(read(s, buckets.pending)) }() }})
}

// update writes what is no record, and so is not in the log. It returns once that is durable.
func (s *Store) update(write func(*bolt.Tx) error) error {
	done := make(chan error, 1)
	s.enqueue(job{write: write, done: func(err error) { done <- err }})
	return <-done
}

func (s *Store) enqueue(j job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		go j.done(ErrClosed)
		return
	}
	s.queue = append(s.queue, j)
	if j.unhurried && len(s.queue) == 1 {
		s.nudge.Reset(unhurriedWait)
	} else {
		s.wake.Signal()
	}
}

// write is the one writer. It commits whatever is waiting in one transaction, so a busy
// daemon shares each sync. A lone commit waits for nothing, unless it is unhurried.
func (s *Store) write() {
	defer close(s.stopped)
	for {
		s.mu.Lock()
		for len(s.queue) == 0 && !s.closing {
			s.wake.Wait()
		}
		group, err := s.queue, s.failure
		s.queue = nil
		s.mu.Unlock()
		if len(group) == 0 {
			return
		}
		if err == nil && slices.ContainsFunc(group, func(j job) bool { return j.write != nil }) {
			err = s.commitGroup(group)
		}
		for _, j := range group {
			j.done(err)
		}
	}
}

func (s *Store) commitGroup(group []job) error {
	var id int
	err := guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			id = tx.ID()
			for _, j := range group {
				if j.write == nil {
					continue
				}
				if err := j.write(tx); err != nil {
					return err
				}
			}
			return nil
		})
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure = describe(s.path, err); err == nil {
		s.durable = id
	}
	close(s.changed)
	s.changed = make(chan struct{})
	return s.failure
}

func (b buckets) apply(commit *record.Commit, epoch string) error {
	logged := entry{Epoch: epoch, At: commit.At, Deleted: commit.Deleted}
	var state encodedState
	for r := range commit.All() {
		encoded, err := b.putRecord(commit.Family, r)
		if err != nil {
			return err
		}
		state.add(record.KindOf(r.Head().ID), encoded)
	}
	for i, piece := range slices.Concat(commit.Text, commit.Bulk) {
		key, err := b.keyOf(piece.Item)
		if err != nil {
			return err
		}
		thread := threadIn(key)
		if err := put(b.texts, textKey(thread, piece.Item, piece.Offset), piece.Text); err != nil {
			return err
		}
		if thread == commit.Family {
			thread = ""
		}
		if i < len(commit.Text) {
			logged.Pieces = append(logged.Pieces, pieceRef{Thread: thread, Item: piece.Item, Offset: piece.Offset})
		}
	}
	if len(commit.Deleted) > 0 {
		if err := b.deleteFamily(commit.Family, commit.Deleted); err != nil {
			return err
		}
	}
	for _, trust := range commit.Trust {
		if err := b.putTrust(trust); err != nil {
			return err
		}
	}
	if commit.Receipt != nil {
		logged.Receipt = commit.Receipt.Key
		if err := putJSON(b.receipts, []byte(logged.Receipt), commit.Receipt); err != nil {
			return err
		}
	}
	return b.appendToLog(commit.Family, logged, state)
}

// putRecord stores a record and returns its preview as JSON. What the preview leaves
// out never changes, so it is stored once.
func (b buckets) putRecord(family string, r record.Record) ([]byte, error) {
	id, thread := r.Head().ID, r.Head().ThreadID()
	preview, cut := previewOf(r)
	key, err := b.keyOf(id)
	if errors.Is(err, record.NotFound) {
		key, err = b.addKey(r)
	}
	if err == nil && cut != nil && b.texts.Get(textKey(thread, id, 0)) == nil {
		err = putJSON(b.texts, textKey(thread, id, 0), cut)
	}
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(preview)
	if err != nil {
		return nil, err
	}
	if place := liveKey(family, key); !r.Live() {
		err = b.live.Delete(place)
	} else if b.live.Get(place) == nil {
		err = put(b.live, place, key)
	}
	return encoded, errors.Join(err, put(b.records, key, encoded))
}

func previewOf(r record.Record) (preview record.Record, cut any) {
	switch whole := r.(type) {
	case record.Run:
		if run := whole.Preview(); run.PromptTruncated {
			return run, whole.Prompt
		}
	case record.Request:
		if request := whole.Preview(); request.Truncated {
			return request, whole.Ask
		}
	}
	return r, nil
}

func (b buckets) addKey(r record.Record) ([]byte, error) {
	id, thread := r.Head().ID, r.Head().ThreadID()
	ordinal, err := b.records.NextSequence()
	if err != nil {
		return nil, err
	}
	kind := record.KindOf(id)
	key := appendNumber(kindPrefix(thread, kind), ordinal)
	if kind == record.KindThread || kind == record.KindRequest {
		err = put(b.order, indexKey(key), key)
	}
	if t, _ := r.(record.Thread); t.Family != "" {
		err = errors.Join(err, put(b.order, appendNumber(kinPrefix(t.Family), ordinal), key))
	}
	return key, errors.Join(err, put(b.ids, []byte(id), key))
}
