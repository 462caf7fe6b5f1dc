package disk

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is how many symbolic links are followed in one path, which is as many as Linux does.
const maxLinks = 40

// Real says where a write to an absolute path would land, even if that, or what a link on the way names, does not exist yet.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	at, names := split(path)
	for links := 0; len(names) > 0; {
		next := filepath.Join(at, names[0])
		names = names[1:]
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			at = next
			continue
		}
		links++
		root, inTarget := split(target)
		if filepath.IsAbs(target) {
			at = root
		}
		names = append(inTarget, names...)
	}
	return at
}

func split(path string) (root string, names []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}
