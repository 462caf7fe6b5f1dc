package persistence

import (
	"github.com/reeve-runtime/reeve/actors/record"
)

// Trust returns what a person has decided about a directory's programs that have this digest, or "".
func (s *Store) Trust(directory, digest string) (record.Decision, error) {
	return read(s, func(b buckets) (record.Decision, error) {
		decision, err := getString(b.trust(), append(trustPrefix(directory), digest...))
		return record.Decision(decision), err
	})
}

// PutTrust stores a decision that no request asked for.
func (s *Store) PutTrust(t record.Trust) error {
	return s.update(func(b buckets) error { return b.putTrust(t) })
}

// ForgetTrust drops every decision about a directory.
func (s *Store) ForgetTrust(directory string) error {
	return s.update(func(b buckets) error {
		deleteUnder(b.trust(), trustPrefix(directory))
		return nil
	})
}

func (b buckets) putTrust(t record.Trust) error {
	return put(b.trust(), append(trustPrefix(t.Directory), t.Digest...), string(t.Decision))
}
