//go:build live && linux

package browser

import (
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestTheStoreIsShownAndCompactedAndWarnsOfAFullDisk(t *testing.T) {
	const retention = 30 * 24 * time.Hour
	// The daemon's own figures are renamed, since the real disk may have any room.
	reporting := func(fields string) rule {
		return on("/v1/status", rewriting(`"disk_free_bytes":`, fields+`,"real_free_bytes":`, `"disk_low":`, `"real_low":`))
	}
	p := newPage(t, `history_retention = "30d"`)
	p.proxy.apply(reporting(`"disk_free_bytes":6e9`))
	thread := rig.Must(p.UpdateThread(p.Context(), p.Thread(), record.UpdateThread{Archived: new(true)}))
	p.signIn("threads/" + thread.ID)
	p.See(".held", "This thread is archived, and will be deleted")
	p.Assert(`Date.parse($(".held time").dateTime) === %d && !$(".warning")`, thread.ArchivedAt.Add(retention).UnixMilli())
	p.look("expiring")

	p.visit("threads")
	p.Click(".bar a", "Store")
	p.See(".store", "Deleted after 30 days")
	p.Click("main button", "Compact now")
	p.See(".toasts", "Compacted the store from")
	p.AwaitMetric(`reeve_store_compactions_total{result="done"}`, 1)

	p.proxy.apply(reporting(`"disk_free_bytes":6e9,"compaction_error":"<b>no room</b>"`))
	p.See(".warning", "Compaction is failing")
	p.See(".store", "The last compaction failed: <b>no room</b>.")
	p.proxy.apply(reporting(`"disk_free_bytes":1024,"disk_low":true`))
	p.See(".warning", "The disk is nearly full")
	p.See(".store", "1 KiB of")
	p.look("store")
}

func TestWhatTheRetentionWillDeleteSaysSoAndThenLeavesTheList(t *testing.T) {
	const retention = 60 * time.Hour
	p := newPage(t, `history_retention = "60h"`)
	deleted := rig.Must(p.UpdateThread(p.Context(), p.Thread(), record.UpdateThread{Archived: new(true)}))
	pruned := p.threadIn(p.makeRepository("shop", nil), "Nothing done", record.IsolationWorktree)
	p.signIn("threads?shelf=archived")
	p.See(".threads", "To be deleted")
	p.Assert(`Date.parse($(".threads .details time").dateTime) === %d`, deleted.ArchivedAt.Add(retention).UnixMilli())
	p.look("archive")
	p.Check(p.DeleteThread(p.Context(), deleted.ID))
	p.See(".empty", "No archived threads")

	p.visit("worktrees")
	p.Click("button", "Prune…")
	p.See("dialog", "Archived threads are deleted after 60 hours.")
	p.Click("dialog .primary", "Prune")
	p.See(".toasts", "Pruned 1 worktree")
	p.visit("threads/" + pruned.ID)
	p.Click(".held button", "Unarchive")
	p.Until(`!$(".held") && !$(".composer textarea").disabled`)
}
