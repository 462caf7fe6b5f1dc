package git

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestAnUninterruptedGitOutlastsAKillAndIsWaitedFor(t *testing.T) {
	if home := os.Getenv("DOOMED_IN"); home != "" {
		t.Fatal(world{t, home}.open("project").Uninterrupted().stream(t.Context(), os.Stdin, os.Stdout, "update-ref", "--stdin"))
	}
	w := newWorld(t)
	heard, input, errIn := os.Pipe()
	output, said, errOut := os.Pipe()
	doomed := exec.Command(os.Args[0], "-test.run", t.Name())
	doomed.Env = append(os.Environ(), "DOOMED_IN="+w.home)
	doomed.Stdin = heard
	doomed.Stdout = said
	if err := errors.Join(errIn, errOut, doomed.Start(), heard.Close(), said.Close()); err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	defer input.Close()
	_, _ = io.WriteString(input, "start\ncreate refs/heads/new HEAD\nprepare\n")
	for lines := bufio.NewScanner(output); lines.Text() != "prepare: ok"; {
		if !lines.Scan() {
			t.Fatal("git took no lock")
		}
	}
	_ = doomed.Process.Kill()
	_ = doomed.Wait()

	// The delay only lets an Open that does not wait get ahead.
	time.AfterFunc(300*time.Millisecond, func() {
		_, _ = io.WriteString(input, "commit\n")
		_ = input.Close()
	})
	if w.open("project").Resolve("refs/heads/new") == "" {
		t.Error("the branch is not there")
	}
}
