package wire

import (
	"strconv"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// Calls numbers a codec's own requests, and gives each reply to whatever waits for it.
type Calls[Reply any] struct {
	count   int
	waiting map[string]func(*provider.Step, Reply) // by id
}

// Add returns the id for a new request. onReply is nil if its reply does not matter.
func (c *Calls[Reply]) Add(onReply func(*provider.Step, Reply)) (id string) {
	c.count++
	id = strconv.Itoa(c.count)
	if onReply == nil {
		return id
	}
	if c.waiting == nil {
		c.waiting = map[string]func(*provider.Step, Reply){}
	}
	c.waiting[id] = onReply
	return id
}

// Resolve ignores a reply that nothing waits for, such as a second one.
func (c *Calls[Reply]) Resolve(step *provider.Step, id string, reply Reply) {
	if onReply := c.waiting[id]; onReply != nil {
		delete(c.waiting, id)
		onReply(step, reply)
	}
}
