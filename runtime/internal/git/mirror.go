package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// Traits are what a mirror on another machine takes over from a repository, beside objects.
type Traits struct {
	ObjectFormat string
	Shallow      []string // the commits whose parents it lacks
	Name, Email  string   // whose its commits are
}

// Traits returns those of this one.
func (r *Repository) Traits() (t Traits, err error) {
	shallow, _ := disk.ReadFile(filepath.Join(r.CommonDir, "shallow")) // most have none
	t.Shallow = strings.Fields(string(shallow))
	t.Name, _ = r.Run("config", "user.name") // it fails for one that is not set
	t.Email, _ = r.Run("config", "user.email")
	t.ObjectFormat, err = r.Run("rev-parse", "--show-object-format")
	return t, err
}

var mirroring sync.Mutex

// EnsureMirror makes a bare repository that has no hooks and no remote, or brings its traits up to date. It can be repeated after a kill.
func EnsureMirror(dir string, t Traits) error {
	mirroring.Lock()
	defer mirroring.Unlock()
	if err := errors.Join(os.MkdirAll(dir, 0o700), markUsed(dir)); err != nil {
		return err
	}
	config := []setting{
		{key: "core.bare", value: "true"}, {key: "core.logallrefupdates", value: "true"},
		{key: "lfs.fetchexclude", value: "*"}, // there is nowhere to fetch from
	}
	if t.ObjectFormat == "sha256" {
		config = append(config, setting{key: "core.repositoryformatversion", value: "1"}, setting{key: "extensions.objectformat", value: "sha256"})
	}
	if t.Name != "" && t.Email != "" {
		config = append(config, setting{key: "user.name", value: t.Name}, setting{key: "user.email", value: t.Email})
	}
	shallow, _ := disk.ReadFile(filepath.Join(dir, "shallow"))
	boundary := slices.DeleteFunc(append(strings.Fields(string(shallow)), t.Shallow...), func(id string) bool { return !IsID(id) })
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "objects", "pack"), 0o750), os.MkdirAll(filepath.Join(dir, "refs", "heads"), 0o750),
		replace(dir, "config", string(formatSettings(config))), replace(dir, "HEAD", "ref: refs/heads/reeve-mirror\n"))
	if len(boundary) > 0 {
		err = errors.Join(err, replace(dir, "shallow", strings.Join(slices.Compact(slices.Sorted(slices.Values(boundary))), "\n")+"\n"))
	}
	return err
}

// replace lets no git that is running see half a file.
func replace(dir, name, text string) error {
	path := filepath.Join(dir, name)
	if present, _ := disk.ReadFile(path); string(present) == text {
		return nil
	}
	if err := os.WriteFile(path+".new", []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// followed is what a reflog says of Follow.
const followed = "reeve: follow"

// Follow brings a mirror's branch up to its source's, though that has been rewritten, unless an agent has the branch, or has committed to it.
func (r *Repository) Follow(branch, commit string) error {
	ref := "refs/heads/" + branch
	worktrees, err := r.Worktrees()
	tip := r.Resolve(ref)
	if err != nil || slices.ContainsFunc(worktrees, func(w Worktree) bool { return w.Branch == branch }) {
		return err
	}
	if tip != "" && !r.IsAncestor(tip, commit) {
		moves, _ := r.moves(ref) // one that cannot be read is not known to be ours
		if moves[0] != followed || r.IsAncestor(commit, tip) {
			return nil
		}
	}
	if file := filepath.Join(disk.Real(r.CommonDir), "logs", ref); disk.Real(file) != file {
		return nil // an agent has put a link where git would write
	}
	_, _ = r.Run("update-ref", "--no-deref", "-m", followed, ref, commit, tip) // its name may be a folder of others here; nothing needs it
	return nil
}

// moves returns what a ref's reflog says of each, the last first. Without a reflog, it gives one of which nothing is said.
func (r *Repository) moves(ref string) ([]string, error) {
	listing, err := r.Run("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", ref, "--")
	return strings.Split(listing, "\n"), err
}
