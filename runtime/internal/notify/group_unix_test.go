//go:build unix

package notify

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestACommandThatIsCutShortLeavesNoChild(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_ = Target{Command: []string{"sh", "-c", `(sleep 20; echo survived) >"$0" & wait`, fifo}}.send(ctx, message{}) // it is killed
	}()
	child, err := os.Open(fifo) // which returns once the child has the other end
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	if said, err := io.ReadAll(child); len(said) > 0 || err != nil {
		t.Errorf("the child %s %v", said, err)
	}
}
