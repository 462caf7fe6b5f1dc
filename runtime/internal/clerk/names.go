package clerk

import (
	"errors"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// findNamed also takes a name to which a client has added the prefix of an id.
func (c *Clerk) findNamed(name string) (record.Record, error) {
	id, err := c.Store.Named(strings.TrimPrefix(name, record.KindThread.ID("")))
	if err != nil {
		return nil, err
	}
	return c.Store.Get(id)
}

// reserveName refuses one that another thread has, and keeps it from any other until release is called.
func (c *Clerk) reserveName(name, thread string) (release func(), _ error) {
	if name == "" {
		return func() {}, nil
	}
	if err := record.CheckName(name); err != nil {
		return nil, err
	}
	release = c.nameLocks.Lock(name)
	other, err := c.Thread(name)
	switch {
	case errors.Is(err, record.NotFound), err == nil && other.ID == thread:
		return release, nil
	case err == nil:
		err = record.Conflict.Errorf("the name %s is taken by thread %s: choose another, or free it with 'reeve set %[1]s --name \"\"'", name, other.ID)
	}
	release()
	return nil, err
}
