package e2e

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestARestoredBackupStartsNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, "max_sessions = 2")
	parent, waiting := d.Thread(), d.Thread()
	d.Prompt(parent, "ask parent")
	task := rig.Must(d.Delegate(d.Context(), parent, record.Delegate{Task: "ask child"}))
	d.Pending(parent, 2)
	queued := d.Prompt(waiting, "say once") // for a slot, and behind no run
	backup := rig.Must(d.Backup(d.Context()))
	copied := rig.Must(io.ReadAll(backup))
	d.Check(backup.Close())
	d.Signal(syscall.SIGTERM)
	d.Check(os.WriteFile(filepath.Join(d.Data, "reeve.db"), copied, 0o600))

	for range 2 {
		d.Serve()
		for _, thread := range rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{}))) {
			if thread.Status != record.Idle || thread.QueueHeld != (thread.ID == waiting) {
				t.Errorf("got %+v", thread)
			}
		}
		d.Signal(syscall.SIGTERM)
	}
	d.Serve()
	if output, err := d.Command("wait", queued).CombinedOutput(); err == nil || !strings.Contains(string(output), "put back from a backup") {
		t.Errorf("waiting for it gave %v: %s", err, output)
	}
	rig.Must(d.Resume(d.Context(), waiting))
	rig.Must(d.Resume(d.Context(), parent))
	if run := rig.Must(d.Wait(d.Context(), queued)).(record.Run); run.Result != "once" {
		t.Errorf("got %+v", run)
	}
	d.Await("the wake", func() bool { return rig.Must(d.Get(d.Context(), task.ID)).(record.Task).Delivery == record.Delivered })
}
