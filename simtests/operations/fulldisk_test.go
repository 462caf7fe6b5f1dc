//go:build live && linux

package operations

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	diskBytes = 8 << 20
	diskFull  = "the disk is full"
)

func TestAFullDiskStopsTheDaemonAndLosesNothing(t *testing.T) {
	t.Parallel()
	d := onSmallDisk(t, noGrace)
	request, waiting, told := fillDisk(d)
	if left := d.Processes(); len(left) > 0 {
		t.Fatalf("the daemon has left %v", left)
	}
	serveOnceThereIsRoom(d)
	told.expectKept(d)
	if now := rig.Must(d.Get(d.Context(), request.ID)).Head(); now.Status != record.Withdrawn || now.Cause != record.CauseDaemonRestart {
		t.Errorf("the request is %+v", now)
	}
	if run := rig.Must(d.Get(d.Context(), waiting)).(record.Run); run.HeldBy != record.CauseDaemonRestart {
		t.Errorf("behind the run that was cut, the queued one is %+v", run)
	}
	rig.Must(d.Resume(d.Context(), request.Thread))
	if run := rig.Must(d.Wait(d.Context(), waiting)).(record.Run); run.Result != "at last" {
		t.Errorf("with room, the queued run gives %+v", run)
	}
}

func TestAgentsOutlastAFullDisk(t *testing.T) {
	t.Parallel()
	d := onSmallDisk(t)
	request, waiting, told := fillDisk(d)
	serveOnceThereIsRoom(d)
	told.expectKept(d)
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	for id, want := range map[string]string{request.Owner: "outcome: allow\n", waiting: "at last"} {
		if run := rig.Must(d.Wait(d.Context(), id)).(record.Run); run.Status != record.Completed || run.Result != want {
			t.Errorf("with room, %+v should give %q", run, want)
		}
	}
	d.Await("the run that filled the disk to end", func() bool { return rig.Must(d.Status(d.Context())).Live.Running == 0 })
	for _, run := range readHistory(d).Runs {
		if run.Status != record.Completed {
			t.Errorf("%s is %s, with the cause %s", run.ID, run.Status, run.Cause)
		}
	}
}

// fillDisk starts a daemon, and has it write until it exits. By then a request is open, with a run queued behind it.
func fillDisk(d *rig.Daemon) (request record.Request, waiting string, told *journal) {
	d.Check(os.WriteFile(ballastOf(d), make([]byte, diskBytes/2), 0o600))
	d.Serve()
	told = newJournal(d.T)
	d.Prompt(d.Thread(), "escape; ask ls")
	request = d.Asked("")
	told.note(request)
	waiting = d.Prompt(request.Thread, "say at last")

	// Each run stores 64 KiB, so these would fill the disk several times over.
	thread, finished := d.Thread(), 0
	for ; finished < 256; finished++ {
		queued, err := d.Send(d.Context(), thread, record.Send{Prompt: "stream 64 1024"})
		if err != nil {
			break
		}
		told.note(queued)
		run, err := d.Wait(d.Context(), queued.ID)
		if err != nil {
			break
		}
		told.note(run)
	}
	if status := d.Exited(); status != 1 || finished == 0 || !strings.Contains(d.Log(), diskFull) {
		d.T.Fatalf("after %d runs the daemon exited with %d, and the log\n%s", finished, status, d.Log())
	}
	return request, waiting, told
}

// serveOnceThereIsRoom first tries without any.
func serveOnceThereIsRoom(d *rig.Daemon) {
	expectSoundStore(d)
	store := rig.Must(os.ReadFile(filepath.Join(d.Data, "reeve.db")))
	expectRefusalToStart(d)
	if !bytes.Equal(store, rig.Must(os.ReadFile(filepath.Join(d.Data, "reeve.db")))) {
		d.T.Error("the refused start changed the store")
	}
	d.Check(os.Remove(ballastOf(d)))
	d.Serve()
}

func ballastOf(d *rig.Daemon) string { return filepath.Join(d.Data, "ballast") }

func TestAStartOnAFullDiskSaysSoAndLeavesNoLitter(t *testing.T) {
	t.Parallel()
	d := onSmallDisk(t)
	for range 2 { // the first has no store, and the second has nothing to recover
		expectRefusalToStart(d)
		d.Check(os.Remove(ballastOf(d)))
		d.Serve()
		d.Finish(d.Thread(), "say hello")
		d.Signal(syscall.SIGTERM)
	}
}

func TestGCSaysWhenTheDiskLacksRoom(t *testing.T) {
	t.Parallel()
	const reason = "a compaction needs 32 MiB of free disk"
	d := onSmallDisk(t)
	d.Serve()
	gc := d.Command("gc")
	if out, _ := gc.CombinedOutput(); gc.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), reason) {
		t.Errorf("gc ended with %v, and said %s", gc.ProcessState, out)
	}
	if status := string(rig.Must(d.Command("status").Output())); !strings.Contains(status, "the last compaction failed: "+reason) {
		t.Errorf("the status is %s", status)
	}
	d.Finish(d.Thread(), "say hello")
}

// onSmallDisk puts the data directory on a tmpfs, which only this process's mount namespace has.
func onSmallDisk(t *testing.T, limits ...string) *rig.Daemon {
	d := newDaemon(t, limits...)
	path := filepath.Join(d.Data, "config.toml")
	config := rig.Must(os.ReadFile(path))
	d.Check(syscall.Mount("tmpfs", d.Data, "tmpfs", 0, fmt.Sprintf("size=%d,mode=0700", diskBytes)))
	t.Cleanup(func() {
		// The rig's own cleanup comes later, when the agents' sockets can no longer be found.
		if err := d.Command("shutdown").Run(); err != nil {
			t.Errorf("reeve shutdown: %v", err)
		}
		d.Check(syscall.Unmount(d.Data, syscall.MNT_DETACH))
	})
	d.Check(os.WriteFile(path, config, 0o600)) //nolint:gosec // the test's own file
	return d
}

// expectRefusalToStart first has the ballast take whatever room is left.
func expectRefusalToStart(d *rig.Daemon) {
	d.T.Helper()
	if err := os.WriteFile(ballastOf(d), make([]byte, diskBytes), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.T.Fatalf("the disk did not fill: %v", err)
	}
	files := func() []string { return rig.Must(filepath.Glob(filepath.Join(d.Data, "*"))) }
	before := files()
	agents := d.Processes()
	cmd := d.Command("serve", "--listen", "127.0.0.1:0")
	out, _ := cmd.CombinedOutput() // the status says all
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), diskFull) || !maps.Equal(d.Processes(), agents) {
		d.T.Errorf("on a full disk it ended with %v, leaving %v, and said\n%s", cmd.ProcessState, d.Processes(), out)
	}
	if after := files(); !slices.Equal(after, before) {
		d.T.Errorf("there were %v, and now there are %v", before, after)
	}
}
