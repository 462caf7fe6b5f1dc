package persistence

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// maxFaults is how many of a store's faults Check reports.
const maxFaults = 20

// Check verifies a store that is not in use, and changes nothing: its checksums,
// pages, indexes and owners. It returns the number of records.
func Check(path string) (records int, err error) {
	err = kv.Inspect(path, layout, func(tx *kv.Tx) error {
		c := &checker{buckets: buckets{tx}}
		c.checksums()
		if len(c.faults) == 0 {
			for fault := range tx.Faults() {
				c.require(false, "%w", fault)
			}
		}
		if len(c.faults) == 0 {
			records = c.everyRecord()
			c.everyNote()
			c.everyName()
		}
		if len(c.faults) > 0 {
			return fmt.Errorf("%w:\n%w", ErrDamaged, errors.Join(c.faults...))
		}
		return nil
	})
	return records, describe(path, err)
}

type checker struct {
	buckets
	faults []error
}

func (c *checker) require(holds bool, format string, args ...any) bool {
	if !holds && len(c.faults) < maxFaults {
		c.faults = append(c.faults, fmt.Errorf(format, args...))
	}
	return holds
}

func (c *checker) checksums() {
	for bucket, name := range bucketNames {
		for key, sealed := range c.tx.Table(bucket).From(nil) {
			_, err := unseal(sealed)
			c.require(err == nil, "in %s, the value of %q fails its checksum", name, key)
		}
	}
}

func (c *checker) everyRecord() (count int) {
	version, _ := c.format() // it has been accepted
	for name, index := range map[string]*kv.Table{"ids": c.ids(), "order": c.order(), "live": c.live(), "current": c.current()} {
		for key, err := range indexed(index, "", everything, Range{}) {
			c.require(err == nil && c.records().Get(key) != nil, "the index %s names %q, which is not there", name, key)
		}
	}
	for key := range scan(c.records(), nil, Range{}) {
		if c.awaitsPurge(threadIn(key)) {
			continue
		}
		count++
		r, err := c.whole(key)
		if !c.require(err == nil, "the record %q cannot be read: %v", key, err) {
			continue
		}
		h := r.Head()
		found, _ := c.keyOf(h.ID) // one that is missing differs
		c.require(bytes.Equal(found, key) && threadIn(key) == h.ThreadID(), "%s is not where its id says", h.ID)
		thread, _ := c.thread(h.ThreadID()) // one that is missing is reported below
		c.require(r.Live() == (c.live().Get(liveKey(thread.FamilyID(), key)) != nil), "the live index is wrong about %s", h.ID)
		isCurrent := kindIn(key) == record.KindRequest && r.Live() || kindIn(key) == record.KindThread && !thread.Archived
		c.require(version == 1 || isCurrent == (c.current().Get(indexKey(key)) != nil), "the index of what is current is wrong about %s", h.ID)
		if task, _ := r.(record.Task); task.Key != "" && version > 1 {
			id, _ := c.taskWithKey(task.Thread, task.Key) // the checksums have passed
			c.require(id == task.ID, "the key of %s is not in the index", task.ID)
		}
		c.owners(r)
		if item, isItem := r.(record.Item); isItem {
			c.text(item)
		}
	}
	return count
}

// everyNote holds that notes last only as long as their session.
func (c *checker) everyNote() {
	for key := range scan(c.notes(), nil, Range{}) {
		_, rest, _ := bytes.Cut(key, []byte("/"))
		id, _, _ := bytes.Cut(rest, []byte("/"))
		session, err := c.get(string(id))
		c.require(err == nil && !session.Head().IsClosed(), "the note %q has outlived its session", key)
	}
}

func (c *checker) everyName() {
	for name := range scan(c.names(), nil, Range{}) {
		id, _ := c.named(string(name)) // the checksums have passed
		thread, _ := c.thread(id)      // one that is missing differs
		c.require(thread.Name == string(name), "the name %q has outlived its use", name)
	}
}

// owners holds that whatever a record names is there, and that nothing has outlived its owner.
func (c *checker) owners(r record.Record) {
	live := r.Live()
	open := !r.Head().IsClosed()
	// A thread never closes, and counts as both.
	needs := func(id string, mustBeLive, mustBeOpen bool) {
		if id == "" {
			return
		}
		key, err := c.keyOf(id)
		var owner record.Record
		if err == nil {
			owner, err = c.preview(key)
		}
		if c.require(err == nil, "%s names %s, which is not there", r.Head().ID, id) && record.KindOf(id) != record.KindThread {
			c.require((!mustBeLive || owner.Live()) && (!mustBeOpen || !owner.Head().IsClosed()), "%s has outlived %s", r.Head().ID, id)
		}
	}
	needs(r.Head().Thread, false, false)
	switch r := r.(type) {
	case record.Thread:
		needs(r.Parent, false, false)
		if r.Name != "" {
			id, _ := c.named(r.Name) // the checksums have passed
			c.require(id == r.ID, "the name of %s is not in the index", r.ID)
		}
	case record.Run:
		needs(r.Session, live, live)
		needs(r.Task, live, live)
		for i, attachment := range r.Attachments {
			content, _ := unseal(c.texts().Get(attachmentKey(r.Thread, r.ID, i))) // one that is missing differs
			c.require(len(content) == attachment.Size, "attachment %d of %s has %d of its %d bytes", i, r.ID, len(content), attachment.Size)
		}
	case record.Subagent:
		needs(r.Owner, live, false)
	case record.Task:
		needs(r.ChildThread, false, false)
		needs(r.ParentTask, live, live)
	case record.Request:
		needs(r.Owner, open, open)
	case record.Item:
		needs(r.Owner, open, open)
	}
}

func (c *checker) text(item record.Item) {
	size := 0
	for key, sealed := range scan(c.texts(), textPrefix(item.Thread, item.ID), Range{}) {
		piece, _ := unseal(sealed) // the checksums have passed
		c.require(int(numberIn(key)) == size, "the text of %s has a gap at byte %d", item.ID, size)
		size = int(numberIn(key)) + len(piece)
	}
	c.require(size == item.Size, "%s has %d of its %d bytes", item.ID, size, item.Size)
}
