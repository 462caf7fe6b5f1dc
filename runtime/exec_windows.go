package runtime

import (
	"errors"
	"os"
)

// Windows has no exec, and Restart refuses before it gets here.

func reapInherited() {}

func replaceProcess(*os.File) error { return errors.ErrUnsupported }

// A child there inherits only the handles that it is given.
func keepDescriptorsFromChildren() {}
