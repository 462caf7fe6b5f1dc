//go:build unix

package git

import (
	"bytes"
	"path/filepath"
	"testing"
)

func TestAPackThatIsCutShortLeavesNothing(t *testing.T) {
	w := newWorld(t, "git init -q ../copy")
	from, to := w.open("project"), w.open("copy")
	head := from.Resolve("HEAD")
	var pack bytes.Buffer
	if err := from.Pack(t.Context(), []string{head}, nil, &pack); err != nil {
		t.Fatal(err)
	}
	err := to.Unpack(t.Context(), bytes.NewReader(pack.Bytes()[:pack.Len()/2]), true)
	if left, _ := filepath.Glob(w.path("copy/.git/objects/*/*")); err == nil || len(left) > 0 {
		t.Errorf("it gave %v, and left %v", err, left)
	}
	if err := to.Unpack(t.Context(), &pack, true); err != nil {
		t.Fatal(err)
	}
	w.shell("copy", "git fsck && git show "+head+":file")
}
