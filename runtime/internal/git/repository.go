// Package git runs the git program on repositories that agents have written to, and lets them choose no program that it runs.
// It knows nothing of threads.
//
// Git cannot be told to ignore a repository's configuration, and overriding it key by key would lose a race with an agent
// that is still writing. So git gets a private common directory, with links to the repository's data and a configuration
// made of the settings that are known to be harmless.
package git

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// ErrNoRepository says that git found no repository that it can read.
var ErrNoRepository = errors.New("no repository was found")

// linked are the entries of a common directory that hold data. Some may not exist.
var linked = []string{"HEAD", "info", "lfs", "logs", "objects", "packed-refs", "refs", "reftable", "shallow", "worktrees"}

//go:embed guard.sh
var guard []byte

// Repository is a repository as it is seen from one directory, with the configuration that it had when it was opened.
// What a command writes to that configuration is dropped. A submodule's uncommitted changes are never seen.
type Repository struct {
	// CommonDir is the real git directory that the repository's worktrees share, and GitDir this one's own.
	CommonDir, GitDir string

	dir      string
	private  string
	env      []string
	settings []setting
	refused  []string // the filters that only the repository defines

	isUninterrupted bool
}

// Open opens the repository that dir is in. Until Close, it has a folder in scratch, where no agent may be able to write.
func Open(dir, scratch string) (*Repository, error) {
	r := &Repository{dir: dir, env: environment()}
	// These three commands start no other program, whatever the configuration says.
	dirs, err := r.Run("rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoRepository, err)
	}
	r.CommonDir, r.GitDir, _ = strings.Cut(dirs, "\n")
	listing, err := r.Run("config", "--list", "--show-scope", "-z")
	if err != nil {
		return nil, err
	}
	helpers, err := r.Run("--exec-path")
	if err != nil {
		return nil, err
	}
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	r.settings = parseSettings(listing)
	if err := r.makePrivate(scratch); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.env = append(r.env,
		"GIT_COMMON_DIR="+r.private,
		"GIT_EXEC_PATH="+filepath.Join(r.private, "bin"), // git puts it first on its children's PATH, so they find the guard
		"PATH="+searchPath(helpers),
		"REEVE_GIT="+program,
	)
	return r, nil
}

// Close removes the private folder.
func (r *Repository) Close() error { return os.RemoveAll(r.private) }

func (r *Repository) makePrivate(scratch string) error {
	scratch, err := filepath.Abs(scratch)
	if err != nil {
		return err
	}
	if strings.ContainsRune(scratch, os.PathListSeparator) {
		return errors.New("git cannot be guarded from a folder that cannot be on PATH: " + scratch)
	}
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return err
	}
	if err := awaitOrphans(scratch); err != nil {
		return err
	}
	r.private, err = os.MkdirTemp(scratch, ".git-")
	if err != nil {
		return err
	}
	for _, name := range linked {
		if err := os.Symlink(filepath.Join(r.CommonDir, name), filepath.Join(r.private, name)); err != nil {
			return err
		}
	}
	var kept []setting
	kept, r.refused = chooseSettings(r.settings)
	if err := os.WriteFile(filepath.Join(r.private, "config"), formatSettings(kept), 0o600); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(r.private, "bin"), 0o700); err != nil {
		return err
	}
	// A child that was forked while the file is open would make it too busy to be executed.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(filepath.Join(r.private, "bin", "git"), guard, 0o700) //nolint:gosec // it is a program
}

// searchPath leaves out relative entries, which would find programs in the working tree.
func searchPath(helpers string) string {
	dirs := append([]string{helpers}, filepath.SplitList(os.Getenv("PATH"))...)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
	return strings.Join(dirs, string(os.PathListSeparator))
}
