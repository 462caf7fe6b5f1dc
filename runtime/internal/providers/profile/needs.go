package profile

import (
	"io/fs"
	"os"
)

// Needs is what a provider must still have when it is confined.
type Needs struct {
	// Mirror stands in for a folder of its own in which it must write.
	Mirror Mirror
	// Writable are made if they are missing. Protected are kept as they are within those, as far as the kernel can.
	Writable, Protected []string
	// Readable are of its own, and would be out of sight behind a private cache.
	Readable []string
	// Hidden is what the user has hidden from it, by a sandbox of its own that cannot start within Reeve's.
	Hidden []string

	// Settings are the user's files that may name its hosts, variables, and entries of its folder.
	Settings []string
	// Hosts are patterns, as in a rule. Variables are those that it is given in a sandbox; a final * stands for any ending.
	Hosts, Variables []string
	// Args and Env are added to its command and its environment.
	Args, Env []string
}

// Mirror is a private folder, in which a provider finds the user's settings, and whatever else it writes is thrown away.
// The real one cannot be writable: it also says what a later process, which is not confined, will run.
type Mirror struct {
	Of       string
	Variable string // by which the provider is led to it

	// These are paths within it.
	Linked []string          // can be read
	Shared []string          // are folders that can be written, such as that of its conversations
	Logins []string          // are copied, and copied back once it has renewed them
	Copied map[string]string // from any path, and not back
}

// NamesIn lists the paths within a folder that match a pattern.
func NamesIn(folder, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // the pattern is Reeve's own
	return names
}

// Scratch is where a confined process may write besides.
type Scratch struct {
	Temp  string // goes with its session
	Cache string // is kept for the next in its repository
}
