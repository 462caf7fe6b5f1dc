//go:build unix

package git

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

func TestAMirrorIsRemovedOnlyIfItIsIdleAndHoldsNothingOfItsOwn(t *testing.T) {
	const agents = "$(git commit-tree -p main -m work main^{tree})"
	w := newWorld(t)
	main := w.open("project").Resolve("main")
	scripts := map[string]string{ // for a mirror that has followed main
		"idle":               "",
		"half.removed":       "rm HEAD",
		"used again":         "",
		"worktree":           "git worktree add -q --detach ~/tree main",
		"checkpoint":         "git update-ref refs/reeve/thr_a/x main^{tree}",
		"stash":              "git update-ref --create-reflog refs/stash " + agents,
		"branch":             "git branch work " + agents,
		"only in the reflog": "was=$(git rev-parse main); git update-ref refs/heads/main " + agents + "; git update-ref -m '" + followed + "' refs/heads/main $was",
		"no reflog":          "rm -r logs",
		"no repository":      "rm HEAD; git init -q ~/mirrors", // git would answer for the one above
	}
	for name, script := range scripts {
		dir := "mirrors/" + name
		if err := EnsureMirror(w.path(dir), Traits{}); err != nil {
			t.Fatal(err)
		}
		w.shell(dir, "echo main | git -C ~/project pack-objects -q --revs --stdout | git unpack-objects -q")
		err := w.open(dir).Follow("main", main)
		w.shell(dir, script)
		if err := errors.Join(err, os.Chtimes(w.path(dir), time.Time{}, time.Now().Add(-mirrorLifetime-time.Hour))); err != nil {
			t.Fatal(err)
		}
	}
	if err := EnsureMirror(w.path("mirrors/used again"), Traits{}); err != nil {
		t.Fatal(err)
	}
	RemoveIdleMirrors(w.path("mirrors"), w.path("scratch"))
	for name := range scripts {
		if isGone := !disk.Exists(w.path("mirrors/" + name)); isGone != (name == "idle" || name == "half.removed") {
			t.Errorf("%s: gone is %v", name, isGone)
		}
	}
}
