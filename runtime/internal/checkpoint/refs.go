package checkpoint

import (
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// Refs is the folder of the refs that keep a thread's checkpoints.
func Refs(thread string) string { return "refs/reeve/" + thread + "/" }

// Keep keeps a tree or a commit from git's garbage collection for as long as a thread lasts.
func Keep(repo *git.Repository, thread, id string) error {
	ref := Refs(thread) + id
	_, err := repo.Run("update-ref", ref, id)
	// Git has waited for the lock, so it is one that a kill has left. Any writer of this ref writes the same.
	if err != nil && os.Remove(filepath.Join(repo.CommonDir, ref+".lock")) == nil {
		_, err = repo.Run("update-ref", ref, id)
	}
	return err
}

// Forget removes all that Keep has kept for a thread.
func Forget(repo *git.Repository, thread string) error {
	commands, err := repo.Run("for-each-ref", "--format=delete %(refname)", Refs(thread))
	if commands == "" || err != nil {
		return err
	}
	_, err = repo.Uninterrupted().RunWithInput(commands+"\n", "update-ref", "--no-deref", "--stdin")
	return err
}
