package term

import "strings"

// Hold keeps back all that is printed until release is called, so that the caller is at the mercy of no pager. A terminal is not held.
func (c *Console) Hold() (release func()) {
	if c.isSeen {
		return func() {}
	}
	var held strings.Builder
	out := c.out
	c.out = &held
	return func() {
		c.out = out
		c.write(held.String())
	}
}
