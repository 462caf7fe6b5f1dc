package pi

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const (
	sessionDirVariable = "PI_CODING_AGENT_SESSION_DIR"
	// maxSessions is how many files of one directory are searched for a conversation. Pi itself still finds any other.
	maxSessions = 100_000
)

// sessionDirs are where a working directory's conversations may be.
type sessionDirs struct {
	usual string
	users string // by the user's settings
	pis   string // where Pi would look, since it heeds this setting even of a project that it does not trust
}

func (p place) sessionDirs() sessionDirs {
	setting := func(file string) string {
		dir, _ := readSettings(file)["sessionDir"].(string)
		return p.resolve(dir)
	}
	flattened := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(p.cwd(), string(filepath.Separator)))
	usual := p.agent("sessions", "--"+flattened+"--")
	forced := p.resolve(p.Getenv(sessionDirVariable))
	users := cmp.Or(forced, setting(p.agent("settings.json")), usual)
	return sessionDirs{usual: usual, users: users, pis: cmp.Or(forced, setting(p.project("settings.json")), users)}
}

func (d sessionDirs) find(id string) (file string) {
	return findSession(id, slices.Compact([]string{d.usual, d.users, d.pis}))
}

// findElsewhere looks among the conversations of every other directory, where that of a project that has moved is.
func (p place) findElsewhere(id string) (file string) {
	entries, _ := os.ReadDir(p.agent("sessions")) // there may be none
	dirs := make([]string, len(entries))
	for i, entry := range entries {
		dirs[i] = p.agent("sessions", entry.Name())
	}
	return findSession(id, dirs)
}

// findSession returns the latest copy of a conversation, or "".
func findSession(id string, dirs []string) (file string) {
	var changed time.Time
	for _, dir := range dirs {
		for _, entry := range listDir(dir, maxSessions) {
			_, name, _ := strings.Cut(entry.Name(), "_") // after the time at which it began
			if name != id+".jsonl" {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			info, err := os.Stat(path)
			if err == nil && info.Mode().IsRegular() && info.ModTime().After(changed) {
				file = path
				changed = info.ModTime()
			}
		}
	}
	return file
}

// lastPrompt goes by the entries, and not by the file's time: an idle Pi adds others, as when it keeps the model's cache warm.
func lastPrompt(at profile.Place, name string) time.Time {
	file := place{at}.sessionDirs().find(parseConversation(name).ID)
	for _, line := range disk.LastLines(file) {
		var entry struct {
			Type      string    `json:"type"`
			Timestamp time.Time `json:"timestamp"`
		}
		if json.Unmarshal(line, &entry) == nil && slices.Contains([]string{"message", "compaction", "branch_summary"}, entry.Type) {
			return entry.Timestamp
		}
	}
	info, err := os.Stat(file)
	if err == nil && info.Size() > disk.MaxTail { // the last message is longer than the tail
		return info.ModTime()
	}
	return time.Time{}
}
