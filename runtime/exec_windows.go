package runtime

import (
	"errors"
)

// Windows has no exec, and Restart refuses before it gets here.

func reapInherited() {}

func replaceProcess(*successor) error { return errors.ErrUnsupported }

// A child there inherits only the handles that it is given.
func keepDescriptorsFromChildren() {}
