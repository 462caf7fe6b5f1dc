package persistence

import (
	"errors"
	"hash/crc32"
	"slices"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// apply writes one commit, within the writer's transaction.
func (b buckets) apply(commit *journal.Commit, epoch string) error {
	logged := entry{Epoch: epoch, At: commit.At, Deleted: commit.Deleted}
	for r := range commit.All() {
		encoded, err := b.putRecord(commit.Family, r)
		if err != nil {
			return err
		}
		rows := logged.State.of(record.KindOf(r.Head().ID))
		*rows = append(*rows, encoded)
	}
	if err := b.applyNotes(commit); err != nil {
		return err
	}
	for i, text := range slices.Concat(commit.Text, commit.Bulk) {
		pieces, err := b.putText(commit.Family, text)
		if err != nil {
			return err
		}
		if i < len(commit.Text) {
			logged.Pieces = append(logged.Pieces, pieces...)
		}
	}
	if err := errors.Join(b.putAttached(commit.Attached), b.applyNames(commit.Renamed), b.applySpent(commit)); err != nil {
		return err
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
	if err := b.applyRules(commit); err != nil {
		return err
	}
	if r := commit.Receipt; r != nil {
		logged.Receipt = r.Key
		row := receiptRow{Key: r.Key, Fingerprint: r.Fingerprint, ID: r.ID, Created: r.Created, Seq: b.log().Sequence() + 1}
		if err := putJSON(b.receipts(), []byte(r.Key), row); err != nil {
			return err
		}
	} else if commit.Empty() {
		return nil // no client has anything to learn
	}
	return b.appendToLog(commit.Family, logged)
}

// maxPiece is the most text that one value has, in bytes, and so the least that a reader can be made to hold.
const maxPiece = 256 << 10

func (b buckets) putText(family string, text record.Text) (pieces []pieceRef, _ error) {
	key, err := b.keyOf(text.Item)
	if err != nil {
		return nil, err
	}
	thread := threadIn(key)
	ref := pieceRef{Item: text.Item, Offset: text.Offset}
	if thread != family {
		ref.Thread = thread
	}
	for piece := range record.Pieces(text.Text, maxPiece) {
		err = errors.Join(err, put(b.texts(), textKey(thread, ref.Item, ref.Offset), piece))
		pieces = append(pieces, ref)
		ref.Offset += len(piece)
	}
	return pieces, err
}

func (b buckets) applyNotes(commit *journal.Commit) (err error) {
	for _, notes := range commit.Notes {
		err = errors.Join(err, b.putNotes(notes))
	}
	for _, session := range commit.Sessions {
		if session.IsClosed() {
			deleteUnder(b.notes(), notesPrefix(session.Thread, session.ID))
		}
	}
	return err
}

// putRecord stores a record and returns its preview as JSON. What the preview leaves
// out never changes, so it is stored once.
func (b buckets) putRecord(family string, r record.Record) ([]byte, error) {
	head := r.Head()
	id := head.ID
	thread := head.ThreadID()
	preview, cut := previewOf(r)
	key, err := b.keyOf(id)
	isNew := errors.Is(err, record.NotFound)
	if isNew {
		key, err = b.addKey(r)
	}
	if err == nil && cut != nil && b.texts().Get(textKey(thread, id, 0)) == nil {
		err = b.putCut(textKey(thread, id, 0), cut)
	}
	if err != nil {
		return nil, err
	}
	sealed, err := sealJSON(rowOf(preview))
	if err != nil {
		return nil, err
	}
	if isLive := r.Live(); isLive || !isNew {
		err = b.indexLive(family, key, isLive)
	}
	if t, isThread := r.(record.Thread); isThread {
		err = errors.Join(err, b.indexArchived(key, t.Archived))
	}
	return sealed[crc32.Size:], errors.Join(err, b.records().Put(key, sealed))
}

func (b buckets) putCut(key []byte, cut any) error {
	sealed, err := sealLarge(cut, 0, fastjson.EscapeHTML) // as in a row
	if err != nil {
		return err
	}
	return b.texts().Put(key, sealed)
}

// indexArchived keeps a thread in the index of those that are current, or out of it.
func (b buckets) indexArchived(key []byte, isArchived bool) error {
	if isArchived {
		b.current().Delete(indexKey(key))
		return nil
	}
	return put(b.current(), indexKey(key), key)
}

// indexLive keeps the indexes of what is live. To remove a key costs less than to look for it.
func (b buckets) indexLive(family string, key []byte, isLive bool) (err error) {
	place := liveKey(family, key)
	isRequest := kindIn(key) == record.KindRequest
	switch {
	case !isLive && isRequest:
		b.current().Delete(indexKey(key))
		b.live().Delete(place)
	case !isLive:
		b.live().Delete(place)
	case isRequest:
		err = errors.Join(put(b.current(), indexKey(key), key), put(b.live(), place, key))
	default:
		err = put(b.live(), place, key)
	}
	return err
}

func previewOf(r record.Record) (preview record.Record, cut any) {
	switch whole := r.(type) {
	case record.Run:
		if run := whole.Preview(); run.PromptTruncated {
			return run, whole.Prompt
		}
	case record.Request:
		if request := whole.Preview(); request.Truncated {
			return request, askRowOf(whole.Ask)
		}
	}
	return r, nil
}

func (b buckets) addKey(r record.Record) (_ []byte, err error) {
	id := r.Head().ID
	thread := r.Head().ThreadID()
	ordinal := b.records().NextSequence()
	kind := record.KindOf(id)
	key := appendNumber(kindPrefix(thread, kind), ordinal)
	if kind == record.KindThread || kind == record.KindRequest {
		err = put(b.order(), indexKey(key), key)
	}
	if t, _ := r.(record.Thread); t.Family != "" {
		err = errors.Join(err, put(b.order(), appendNumber(kinPrefix(t.Family), ordinal), key))
	}
	return key, errors.Join(err, b.indexTaskKey(r), put(b.ids(), []byte(id), key))
}
