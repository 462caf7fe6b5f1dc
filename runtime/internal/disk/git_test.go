package disk

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestASubmoduleHasTheGitDirectoryThatNamesIt(t *testing.T) {
	root := Real(t.TempDir())
	for name, text := range map[string]string{
		".git/modules/lib/config": "[core]\n\tbare = false\n\tworktree = ../../../lib\n",
		"lib/.git":                "gitdir: ../.git/modules/lib\n",
		"impostor/.git":           "gitdir: ../.git/modules/lib\n",
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	lib, gitDir := filepath.Join(root, "lib"), filepath.Join(root, ".git", "modules", "lib")
	if got := CheckoutOf(lib); got != (Checkout{Top: lib, Repository: lib, GitDir: gitDir, CommonDir: gitDir}) {
		t.Errorf("got %+v", got)
	}
	if got := CheckoutOf(filepath.Join(root, "impostor")); got.GitDir != "" {
		t.Errorf("an impostor has %+v", got)
	}
}
