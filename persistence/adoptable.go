package persistence

import bolt "go.etcd.io/bbolt"

// Adoptable reports whether the last daemon meant its shims to outlast it.
func (s *Store) Adoptable() (bool, error) {
	return read(s, func(b buckets) (bool, error) {
		return b.records().Tx().Bucket(metaBucket).Get(adoptableKey) != nil, nil
	})
}

// SetAdoptable says that of this daemon. It writes only if that is news.
func (s *Store) SetAdoptable(adoptable bool) error {
	if was, err := s.Adoptable(); err != nil || was == adoptable {
		return err
	}
	return s.update(func(tx *bolt.Tx) error {
		if !adoptable {
			return tx.Bucket(metaBucket).Delete(adoptableKey)
		}
		return putJSON(tx.Bucket(metaBucket), adoptableKey, true)
	})
}
