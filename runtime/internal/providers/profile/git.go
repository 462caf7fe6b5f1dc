package profile

import (
	"bytes"
	"path/filepath"
)

// IsCheckout reports whether a directory is the top of a git checkout. An empty .git, such as a sandbox leaves, makes none.
func IsCheckout(dir string) bool {
	marker := filepath.Join(dir, ".git")
	if IsDir(marker) {
		marker = filepath.Join(marker, "HEAD")
	}
	return Exists(marker)
}

// GitLink returns the path that one of git's files holds after a label, or "".
func GitLink(file, label string) string {
	text, err := ReadFile(file)
	if err != nil {
		return ""
	}
	path := string(bytes.TrimSpace(bytes.TrimPrefix(text, []byte(label))))
	if !filepath.IsAbs(path) {
		return filepath.Join(filepath.Dir(file), path)
	}
	return filepath.Clean(path)
}
