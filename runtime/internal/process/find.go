package process

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// CheckProgram refuses a relative path. A process starts in a project's directory, so the project would choose what runs.
func CheckProgram(name string) error {
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		return fmt.Errorf("command starts with %q, which is relative to no fixed directory: give its full path, or a name on the PATH", name)
	}
	return nil
}

// FindProgram searches the provider's own PATH. On Windows, LookPath adds an extension from PATHEXT.
func FindProgram(spec Spec) (string, error) {
	name := spec.Command[0]
	candidates := []string{name}
	if filepath.Base(name) == name {
		candidates = nil
		for _, dir := range filepath.SplitList(Getenv(spec.Env, "PATH")) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(candidate) {
			return path, nil
		}
	}
	return "", noProgram(name)
}

func noProgram(name string) error {
	return fmt.Errorf("there is no program %q on the daemon's PATH: install it, or set the provider's command in the configuration", name)
}

// Getenv reads a variable as a child would see it: the last entry wins.
func Getenv(env []string, key string) string {
	for _, entry := range slices.Backward(env) {
		if NameStartsWith(entry, key+"=") {
			return entry[len(key)+1:]
		}
	}
	return ""
}

// NameStartsWith compares as the system compares the names of variables: on Windows, PATH is usually Path.
func NameStartsWith(entry, prefix string) bool {
	start := entry[:min(len(entry), len(prefix))]
	return start == prefix || runtime.GOOS == "windows" && strings.EqualFold(start, prefix)
}
