package clerk

import (
	"errors"

	"github.com/reeve-runtime/reeve/actors/record"
)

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
