package persistence

import (
	"bytes"
	"errors"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

func attachmentKey(thread, run string, index int) []byte { return textKey(thread, run, index+1) }

func (b buckets) putAttached(all []journal.Attached) (err error) {
	for _, attached := range all {
		for i, content := range attached.Contents {
			err = errors.Join(err, put(b.texts(), attachmentKey(attached.Thread, attached.Run, i), content))
		}
	}
	return err
}

// Attachment returns the content of one of a run's, counted from zero. If there is none, the error is record.NotFound.
func (s *Store) Attachment(run string, index int) ([]byte, error) {
	return read(s, func(b buckets) ([]byte, error) {
		key, err := b.keyOf(run)
		if err != nil {
			return nil, err
		}
		sealed := b.texts().Get(attachmentKey(threadIn(key), run, index))
		if sealed == nil || index < 0 {
			return nil, record.NotFound
		}
		content, err := unseal(sealed)
		return bytes.Clone(content), err
	})
}
