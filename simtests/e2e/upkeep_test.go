package e2e

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// isOnDisk looks in every file at the top of the data directory.
func isOnDisk(d *rig.Daemon, text string) bool {
	for _, entry := range rig.Must(os.ReadDir(d.Data)) {
		contents, _ := os.ReadFile(filepath.Join(d.Data, entry.Name())) // some are not files, or have just gone
		if bytes.Contains(contents, []byte(text)) {
			return true
		}
	}
	return false
}

func TestGCTakesDeletedTextOffTheDiskAndCutsNoTurn(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx, doomed, kept := d.Context(), d.Thread(), d.Thread()
	d.Finish(doomed, "say a-dark-secret; tool 8000000")
	run := d.Prompt(kept, "say in-the-open; ask ls")
	request := d.Asked(kept)
	before := rig.Must(d.Status(ctx)).Store
	if !isOnDisk(d, "a-dark-secret") || before.DiskFreeBytes == 0 || before.DiskFreeBytes > before.DiskBytes {
		t.Fatalf("the store is %+v", before)
	}
	d.Check(d.DeleteThread(ctx, doomed))
	backup := rig.Must(d.Backup(ctx))
	defer backup.Close()
	if copied := rig.Must(io.ReadAll(backup)); len(copied) > 1<<20 || bytes.Contains(copied, []byte("a-dark-secret")) {
		t.Errorf("the backup has %d bytes, or the text", len(copied))
	}
	collected := rig.Must(d.GC(ctx))
	if collected.BytesAfter > 2<<20 || isOnDisk(d, "a-dark-secret") || !isOnDisk(d, "in-the-open") {
		t.Errorf("after %+v the wrong text is on the disk", collected)
	}
	rig.Must(d.Answer(ctx, request.ID, record.Verdict{Decision: record.Allow}))
	if status := rig.Must(d.Wait(ctx, run)).Head().Status; status != record.Completed {
		t.Errorf("the run is %s", status)
	}
}

func TestAnArchivedThreadExpiresAndLeavesTheDiskUnasked(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, `history_retention = "10ms"`)
	ctx, archived, kept := d.Context(), d.Thread(), d.Thread()
	d.Finish(archived, "say a-dark-secret")
	d.Finish(kept, "say in-the-open")
	rig.Must(d.UpdateThread(ctx, archived, record.UpdateThread{Archived: new(true)}))
	d.AwaitMetric(`reeve_store_compactions_total{result="done"}`, 1)
	if _, err := d.Get(ctx, archived); !errors.Is(err, record.NotFound) || isOnDisk(d, "a-dark-secret") || !isOnDisk(d, "in-the-open") {
		t.Errorf("the thread gives %v, or the wrong text is on the disk", err)
	}
}

func TestKillsDuringCompactionsLoseNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	d.Finish(thread, "tool 6000000")
	run := d.Prompt(thread, "ask ls")
	request := d.Asked(thread)
	var acknowledged []string
	for round := range 8 {
		compacting := make(chan struct{})
		go func() {
			defer close(compacting)
			for err := error(nil); err == nil; {
				_, err = d.GC(d.Context())
			}
		}()
		for range 3 * (round + 1) {
			acknowledged = append(acknowledged, d.Thread())
		}
		d.Signal(os.Kill)
		<-compacting
		rig.Must(persistence.Check(filepath.Join(d.Data, "reeve.db")))
		d.Serve()
	}
	for _, id := range acknowledged {
		rig.Must(d.Get(d.Context(), id))
	}
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	if status := rig.Must(d.Wait(d.Context(), run)).Head().Status; status != record.Completed {
		t.Errorf("the run is %s", status)
	}
}
