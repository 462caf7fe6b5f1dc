package persistence

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// textChunk is about how much text one call of Text returns, so that no transaction lasts long.
const textChunk = 1 << 20

// Get returns the record that has this id, with a run's prompt and what a
// request asks uncut. If there is none, the error is record.NotFound.
func (s *Store) Get(id string) (record.Record, error) {
	return read(s, func(b buckets) (record.Record, error) { return b.get(id) })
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
		prefix := textPrefix(item.Thread, item.ID)
		cursor := b.texts().Cursor()
		key, sealed := cursor.Seek(textKey(item.Thread, item.ID, offset))
		for ; bytes.HasPrefix(key, prefix) && text.Len() < textChunk; key, sealed = cursor.Next() {
			piece, err := unseal(sealed)
			if err != nil {
				return "", err
			}
			text.Write(piece)
		}
		return text.String(), nil
	})
}

// IDs returns up to limit ids that start with prefix, in alphabetical order.
func (s *Store) IDs(prefix string, limit int) ([]string, error) {
	return read(s, func(b buckets) (ids []string, _ error) {
		for id := range scan(b.ids(), []byte(prefix), Range{}) {
			if len(ids) == limit {
				break
			}
			ids = append(ids, string(id))
		}
		return ids, nil
	})
}

// Receipt returns what the command with this idempotency key gave, or nil if there was none.
func (s *Store) Receipt(key string) (*command.Receipt, error) {
	return read(s, func(b buckets) (*command.Receipt, error) {
		sealed := b.receipts().Get([]byte(key))
		if sealed == nil {
			return nil, nil
		}
		var r receiptRow
		err := unsealJSON(sealed, &r)
		return &command.Receipt{
			Idempotency: command.Idempotency{Key: r.Key, Fingerprint: r.Fingerprint}, Reply: command.Reply{ID: r.ID, Created: r.Created},
		}, err
	})
}

func (b buckets) keyOf(id string) ([]byte, error) {
	sealed := b.ids().Get([]byte(id))
	if sealed == nil {
		return nil, record.NotFound
	}
	return unseal(sealed)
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
		if cut.PromptTruncated {
			cut.PromptTruncated = false
			err = unsealJSON(b.texts().Get(textKey(cut.Thread, cut.ID, 0)), &cut.Prompt)
		}
		r = cut
	case record.Request:
		if cut.Truncated {
			cut.Truncated = false
			var whole askRow
			err = unsealJSON(b.texts().Get(textKey(cut.Thread, cut.ID, 0)), &whole)
			cut.Ask = whole.ask()
		}
		r = cut
	}
	return r, err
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
	for key, sealed := range scan(b.texts(), prefix, Range{Descending: true}) {
		last, err := unseal(sealed)
		item.Size = int(numberIn(key)) + len(last)
		return item, err
	}
	return item, nil
}

// scan yields the entries under a prefix. A Range applies to the number that follows the prefix.
func scan(bucket *bolt.Bucket, prefix []byte, r Range) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, sealed []byte) bool) {
		cursor := bucket.Cursor()
		var key, sealed []byte
		next := cursor.Next
		switch {
		case r.Descending:
			if r.After == 0 {
				r.After = math.MaxUint64
			}
			next = cursor.Prev
			if seek(cursor, prefix, r.After) {
				key, sealed = cursor.Prev()
			} else {
				key, sealed = cursor.Last()
			}
		case r.After > 0:
			key, sealed = cursor.Seek(appendNumber(slices.Clip(prefix), r.After+1))
		default:
			key, sealed = cursor.Seek(prefix)
		}
		for key != nil && bytes.HasPrefix(key, prefix) && yield(key, sealed) {
			key, sealed = next()
		}
	}
}

func seek(cursor *bolt.Cursor, prefix []byte, number uint64) (found bool) {
	key, _ := cursor.Seek(appendNumber(slices.Clip(prefix), number))
	return key != nil
}

// keys are keys in the records bucket.
type keys = iter.Seq2[[]byte, error]

// indexed yields what an index has under a prefix, such as a kind, of the threads in a scope.
func indexed[Prefix ~string | []byte](index *bolt.Bucket, prefix Prefix, of *scope, r Range) keys {
	return func(yield func([]byte, error) bool) {
		for _, sealed := range scan(index, []byte(prefix), r) {
			key, err := unseal(sealed)
			wanted := true
			if err == nil {
				wanted, err = of.has(threadIn(key))
			}
			if (wanted || err != nil) && !yield(key, err) {
				return
			}
		}
	}
}

// owned yields a thread's records of one kind.
func (b buckets) owned(thread string, kind record.Kind, r Range) keys {
	return func(yield func([]byte, error) bool) {
		for key := range scan(b.records(), kindPrefix(thread, kind), r) {
			if !yield(key, nil) {
				return
			}
		}
	}
}
