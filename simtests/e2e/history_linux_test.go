package e2e

import (
	"bufio"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestReadersWithNoDaemonGetInNobodysWay(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	d.Check(d.Command("run", "--name", "long", "stream 300 1000").Run()) // more than a pipe holds
	var readers sync.WaitGroup
	for range 6 {
		readers.Go(func() {
			if out, err := d.Command("ls").CombinedOutput(); err != nil || !strings.Contains(string(out), "long") {
				t.Errorf("ls ended with %v, and said %s", err, out)
			}
		})
	}
	readers.Wait()

	logs := d.Command("logs", "long")
	pager := bufio.NewReader(rig.Must(logs.StdoutPipe()))
	d.Check(logs.Start())
	rig.Must(pager.Peek(1))
	d.Serve()
	if size := rig.Must(io.Copy(io.Discard, pager)); size < 300_000 {
		t.Errorf("logs printed %d bytes", size)
	}
	d.Check(logs.Wait())
}

func TestAReaderLeavesACrashToTheNextDaemon(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	d.Signal(os.Kill)
	says(d, "ls", 1, "no daemon is running")
	d.Serve()
	d.Prompt(d.Thread(), "ask ls")
	d.Asked("")
	d.Signal(os.Kill)
	says(d, "ls", 1, "no daemon is running")
	says(d, "status", 1, "1 session detached")
}
