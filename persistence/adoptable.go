package persistence

// Adoptable reports whether the last daemon meant its shims to outlast it.
func (s *Store) Adoptable() (bool, error) {
	return read(s, func(b buckets) (bool, error) { return b.meta().Get(adoptableKey) != nil, nil })
}

// SetAdoptable says that of this daemon. It writes only if that is news.
func (s *Store) SetAdoptable(adoptable bool) error {
	if was, err := s.Adoptable(); err != nil || was == adoptable {
		return err
	}
	return s.update(func(b buckets) error {
		if adoptable {
			return putJSON(b.meta(), adoptableKey, true)
		}
		b.meta().Delete(adoptableKey)
		return nil
	})
}
