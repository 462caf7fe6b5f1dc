// Package keylock has a mutex for each key that is in use.
package keylock

import "sync"

// Locks is ready for use as its zero value.
type Locks[K comparable] struct {
	mu   sync.Mutex
	used map[K]*lock
}

type lock struct {
	sync.Mutex
	users int
}

// Lock waits until nobody else has the key.
func (l *Locks[K]) Lock(key K) (unlock func()) {
	l.mu.Lock()
	if l.used == nil {
		l.used = map[K]*lock{}
	}
	if l.used[key] == nil {
		l.used[key] = &lock{}
	}
	one := l.used[key]
	one.users++
	l.mu.Unlock()

	one.Lock()
	return func() {
		one.Unlock()
		l.mu.Lock()
		defer l.mu.Unlock()
		one.users--
		if one.users == 0 {
			delete(l.used, key)
		}
	}
}
