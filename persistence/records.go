package persistence

import (
	"errors"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// textChunk is about how much text one call of Text returns, so that no transaction lasts long, and a slow reader holds little.
const textChunk = 256 << 10

// Get returns the record that has this id, with a run's prompt and what a
// request asks uncut. If there is none, the error is record.NotFound.
func (s *Store) Get(id string) (record.Record, error) {
	return read(s, func(b buckets) (record.Record, error) { return b.get(id) })
}

// Head returns a record's header, at a cost that its text does not add to. If there is none, the error is record.NotFound.
func (s *Store) Head(id string) (record.Header, error) {
	return read(s, func(b buckets) (record.Header, error) {
		key, err := b.keyOf(id)
		if err != nil {
			return record.Header{}, err
		}
		var head headerRow
		err = unsealJSON(b.records().Get(key), &head)
		return record.Header(head), err
	})
}

func (b buckets) get(id string) (record.Record, error) {
	key, err := b.keyOf(id)
	if err != nil {
		return nil, err
	}
	return b.whole(key)
}

// Text returns the next part of an item's text, or "" at its end. The offset
// is zero, or the sum of the lengths of the parts before.
func (s *Store) Text(item record.Item, offset int) (string, error) {
	return read(s, func(b buckets) (string, error) {
		var text strings.Builder
		if _, err := b.keyOf(item.ID); err != nil {
			return "", err // or a purge would pass for the end
		}
		for _, sealed := range under(textPrefix(item.Thread, item.ID), b.texts().From(textKey(item.Thread, item.ID, offset))) {
			if text.Len() >= textChunk {
				break
			}
			piece, err := unseal(sealed)
			if err != nil {
				return "", err
			}
			text.Write(piece)
		}
		return text.String(), nil
	})
}

// PieceAt returns the last offset, at or before another, from which Text can read.
func (s *Store) PieceAt(item record.Item, offset int) (start int, _ error) {
	return read(s, func(b buckets) (int, error) {
		key, _ := firstUnder(b.texts(), textPrefix(item.Thread, item.ID), Range{After: uint64(offset) + 1, Descending: true})
		if key == nil {
			return 0, nil
		}
		return int(numberIn(key)), nil
	})
}

// IDs returns up to limit ids that start with prefix, in alphabetical order.
func (s *Store) IDs(prefix string, limit int) ([]string, error) {
	return read(s, func(b buckets) (ids []string, _ error) {
		for id := range scan(b.ids(), []byte(prefix), Range{}) {
			if len(ids) == limit {
				break
			}
			if !b.isGone(string(id)) {
				ids = append(ids, string(id))
			}
		}
		return ids, nil
	})
}

// Receipt returns what the command with this idempotency key gave, or nil if there was none or that has been deleted.
func (s *Store) Receipt(key string) (*command.Receipt, error) {
	return read(s, func(b buckets) (*command.Receipt, error) {
		sealed := b.receipts().Get([]byte(key))
		if sealed == nil {
			return nil, nil
		}
		var r receiptRow
		err := unsealJSON(sealed, &r)
		if b.isOfDeletedRecord(r) {
			return nil, err
		}
		return &command.Receipt{
			Idempotency: command.Idempotency{Key: r.Key, Fingerprint: r.Fingerprint}, Reply: command.Reply{ID: r.ID, Created: r.Created},
		}, err
	})
}

func (b buckets) isOfDeletedRecord(r receiptRow) bool {
	return record.KindOf(r.ID) != "" && b.isGone(r.ID)
}

// receiptToKeep leaves one of a deleted record out of a copy of the store, since its fingerprint would confirm a guess at the prompt.
func (b buckets) receiptToKeep(sealed []byte) []byte {
	var r receiptRow
	if unsealJSON(sealed, &r) == nil && b.isOfDeletedRecord(r) {
		return nil
	}
	return sealed
}

func (b buckets) keyOf(id string) ([]byte, error) {
	sealed := b.ids().Get([]byte(id))
	if sealed == nil {
		return nil, record.NotFound
	}
	key, err := unseal(sealed)
	if err == nil && b.awaitsPurge(threadIn(key)) {
		return nil, record.NotFound
	}
	return key, err
}

// isGone reports whether a record that was stored has been deleted.
func (b buckets) isGone(id string) bool {
	_, err := b.keyOf(id)
	return errors.Is(err, record.NotFound)
}

// preview returns a record as lists and the stream show it.
func (b buckets) preview(key []byte) (record.Record, error) {
	encoded, err := unseal(b.records().Get(key))
	if err != nil {
		return nil, err
	}
	r, err := decodeRecord(kindIn(key), encoded)
	if item, isItem := r.(record.Item); isItem && err == nil && !item.IsClosed() {
		return b.withTextSoFar(item)
	}
	return r, err
}

func (b buckets) whole(key []byte) (record.Record, error) {
	r, err := b.preview(key)
	if err != nil {
		return nil, err
	}
	switch cut := r.(type) {
	case record.Run:
		err = b.restorePrompt(&cut)
		r = cut
	case record.Request:
		err = b.restoreAsk(&cut)
		r = cut
	}
	return r, err
}

func (b buckets) restorePrompt(run *record.Run) error {
	if !run.PromptTruncated {
		return nil
	}
	run.PromptTruncated = false
	return unsealJSON(b.texts().Get(textKey(run.Thread, run.ID, 0)), &run.Prompt)
}

func (b buckets) restoreAsk(request *record.Request) error {
	if !request.Truncated {
		return nil
	}
	var whole askRow
	err := unsealJSON(b.texts().Get(textKey(request.Thread, request.ID, 0)), &whole)
	request.Ask = whole.ask()
	request.Truncated = false
	return err
}

// withTextSoFar brings an open item up to date: appending does not rewrite its record.
func (b buckets) withTextSoFar(item record.Item) (record.Item, error) {
	prefix := textPrefix(item.Thread, item.ID)
	item.Text = ""
	item.Size = 0
	item.Truncated = false
	for _, sealed := range scan(b.texts(), prefix, Range{}) {
		piece, err := unseal(sealed)
		if err != nil {
			return item, err
		}
		item.Append(string(piece))
		if item.Truncated {
			break
		}
	}
	if key, sealed := firstUnder(b.texts(), prefix, Range{Descending: true}); key != nil {
		last, err := unseal(sealed)
		item.Size = int(numberIn(key)) + len(last)
		return item, err
	}
	return item, nil
}
