package editor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// pageSize is how many sessions one reply lists.
const pageSize = 50

// cursorTime has a fixed width, so that cursors sort as their times do.
const cursorTime = "20060102T150405.000000000Z"

// list gives threads with the latest to be used first. A cursor is a place in that order, so it outlasts its thread.
func (a *agent) list(ctx context.Context, m message) error {
	var params struct{ Cwd, Cursor string }
	if err := cmp.Or(m.decode(&params), a.Revive(ctx)); err != nil {
		return err
	}
	when, _, _ := strings.Cut(params.Cursor, "/")
	if _, err := time.Parse(cursorTime, when); err != nil && params.Cursor != "" {
		return record.Invalid.Errorf("%.100q is not a nextCursor of this list", params.Cursor)
	}
	threads, err := client.Collect(a.Daemon.Threads(ctx, client.ThreadFilter{Cwd: params.Cwd, Archived: new(false)}))
	if err != nil {
		return err
	}
	threads = slices.DeleteFunc(threads, func(t record.Thread) bool {
		return !a.lists(t) || params.Cwd != "" && t.Worker != "" || params.Cursor != "" && cursorOf(t) >= params.Cursor
	})
	slices.SortFunc(threads, func(a, b record.Thread) int {
		return cmp.Or(lookup.LastUsed(b).Compare(lookup.LastUsed(a)), cmp.Compare(b.ID, a.ID))
	})
	sessions := []object{}
	for _, t := range threads[:min(len(threads), pageSize)] {
		sessions = append(sessions, object{"sessionId": t.ID, "cwd": t.Cwd, "title": titleOf(t), "updatedAt": lookup.LastUsed(t)})
	}
	result := object{"sessions": sessions}
	if len(threads) > pageSize {
		result["nextCursor"] = cursorOf(threads[pageSize-1])
	}
	a.peer.reply(m, result)
	return nil
}

// lists leaves out delegated threads, which show in their parents', and those that an editor has made and never used.
func (a *agent) lists(t record.Thread) bool {
	isUnused := t.Settled && t.Title == "" && t.Name == "" && a.find(t.ID) == nil
	return t.Parent == "" && t.Outside != record.OutsideAgent && !isUnused
}

func cursorOf(t record.Thread) string { return lookup.LastUsed(t).Format(cursorTime) + "/" + t.ID }

func titleOf(t record.Thread) string {
	title := cmp.Or(t.Name, t.Title, t.ID)
	if t.Name != "" && t.Title != "" {
		title = t.Name + ": " + t.Title
	}
	if t.Worker != "" {
		title += " (on worker " + t.Worker + ")"
	}
	return title
}
