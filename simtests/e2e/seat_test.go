package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

func threadNow(d *rig.Daemon, id string) record.Thread {
	return rig.Must(d.Get(d.Context(), record.KindThread.ID(id))).(record.Thread)
}

func expectRefusal(t *testing.T, err error, code record.Code, words string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, and not %s with %q", err, code, words)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func checkStore(d *rig.Daemon) {
	d.Signal(syscall.SIGTERM)
	d.Check(errorOf(persistence.Check(filepath.Join(d.Data, "reeve.db"))))
}

func TestANameIsOneThreadsAndStandsForItsID(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx := d.Context()
	named := func(name string) (record.Thread, error) {
		return d.CreateThread(ctx, record.CreateThread{Cwd: d.Home, Name: name})
	}
	var racers sync.WaitGroup
	var made atomic.Int32
	for range 8 {
		racers.Go(func() {
			if _, err := named("docs"); err == nil {
				made.Add(1)
			} else {
				expectRefusal(t, err, record.Conflict, "is taken by thread")
			}
		})
	}
	racers.Wait()
	docs := threadNow(d, "docs")
	if made.Load() != 1 || !slices.Equal(rig.Must(d.IDs(ctx, "", "docs")), []string{docs.ID}) {
		t.Fatalf("%d threads got the name", made.Load())
	}
	for _, name := range []string{"two words", "-flag", "..", "a/b", "é", "run_1", strings.Repeat("a", 65)} {
		expectRefusal(t, errorOf(named(name)), record.Invalid, "cannot be a name")
	}
	expectRefusal(t, errorOf(named(strings.TrimPrefix(docs.ID, "thr_"))), record.Conflict, docs.ID)

	run := d.Prompt("docs", "ask ls")
	d.Asked("docs")
	rig.Must(d.StopAll(ctx, "docs"))
	if got := rig.Must(d.Get(ctx, run)).Head(); got.Thread != docs.ID || got.Cause != record.CauseStopped {
		t.Errorf("its run is %+v", got)
	}
	rig.Must(d.UpdateThread(ctx, "docs", record.UpdateThread{Name: new("manual")}))
	other := rig.Must(named("docs"))
	expectRefusal(t, errorOf(d.UpdateThread(ctx, other.ID, record.UpdateThread{Name: new("manual")})), record.Conflict, docs.ID)
	d.Check(d.DeleteThread(ctx, "manual"))
	rig.Must(d.UpdateThread(ctx, "docs", record.UpdateThread{Name: new("manual")}))
	expectRefusal(t, errorOf(d.Tree(ctx, "docs")), record.NotFound, "docs")
	checkStore(d)
}

func TestAThreadShowsItsOutcomeUntilItIsRead(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx := d.Context()
	listed := func(f client.ThreadFilter) (ids []string) {
		for _, thread := range rig.Must(client.Collect(d.Threads(ctx, f))) {
			ids = append(ids, thread.ID)
		}
		return ids
	}
	good, bad := d.Project(record.ModeAsk), d.Thread()
	first := d.Finish(good.ID, "say one")
	d.Finish(good.ID, "say two")
	failed := d.Finish(bad, "fail no")
	if got := threadNow(d, bad).LastRun; got != (record.LastRun{ID: failed.ID, Status: record.Failed, ClosedAt: failed.ClosedAt}) {
		t.Errorf("its last run is %+v", got)
	}
	rig.Must(d.MarkRead(ctx, good.ID, first.ID))
	rig.Must(d.MarkRead(ctx, bad, failed.ID))
	for filter, want := range map[client.ThreadFilter]string{{Unread: true}: good.ID, {Failed: true}: bad, {Here: good.Cwd}: good.ID} {
		if got := listed(filter); !slices.Equal(got, []string{want}) {
			t.Errorf("%+v lists %v", filter, got)
		}
	}
}

func TestASearchFindsPromptsRepliesAndCommandsUntilTheyAreDeleted(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx, thread := d.Context(), d.Project(record.ModeFull).ID
	d.Finish(thread, `say "The Qu"; say "ince is ripe"; QUINCE`)
	d.Finish(thread, `ask "peel \x71uince"`)
	d.Finish(d.Thread(), "say ripe")
	found := func(words string) (hits []string) {
		for _, hit := range rig.Must(d.Search(ctx, client.Search{Words: words})).Items {
			hits = append(hits, fmt.Sprint(hit.Kind, " ", hit.Match))
		}
		return hits
	}
	for words, want := range map[string]string{
		"quince": "[command quince reply Quince prompt QUINCE]", `"the quince" RIPE`: "[reply The Quince]", `"ripe quince`: "[]",
	} {
		if got := fmt.Sprint(found(words)); got != want {
			t.Errorf("%s gave %s", words, got)
		}
	}
	expectRefusal(t, errorOf(d.Search(ctx, client.Search{Words: `" "`})), record.Invalid, "words")
	expectRefusal(t, errorOf(d.Search(ctx, client.Search{Words: strings.Repeat("é", 501)})), record.Invalid, "a search is limited to 500 characters")
	d.Check(d.DeleteThread(ctx, thread))
	if got := found("quince"); got != nil {
		t.Errorf("once it is deleted, %v", got)
	}
}

func TestAttachmentsReachTheAgentWholeAfterAKill(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx, thread := d.Context(), d.Thread()
	file := func(name string, data []byte) record.File {
		return record.File{Attachment: record.Attachment{Name: name}, Data: data}
	}
	send := func(files ...record.File) (record.Run, error) {
		return d.Send(ctx, thread, record.Send{Prompt: "attached", Steer: true, Attachments: files})
	}
	image := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 5<<20)...)
	d.Prompt(thread, "ask ls")
	request := d.Asked(thread)
	run := rig.Must(send(file("shot.jpg", image), file("notes é.md", []byte("\ufeff```\r\n"))))
	d.Signal(os.Kill)
	d.Serve()
	rig.Must(d.Answer(ctx, request.ID, record.Verdict{Decision: record.Allow}))
	run = rig.Must(d.Wait(ctx, run.ID)).(record.Run)
	if want := fmt.Sprintf("[imageimage/png %d][text 0]\n\nThe attached file \"notes é.md\":\n````\n```\r\n````", len(image)); run.Result != want {
		t.Errorf("the agent had %q", run.Result)
	}
	content := rig.Must(d.Attachment(ctx, run.ID, 0))
	defer content.Close()
	if !bytes.Equal(rig.Must(io.ReadAll(content)), image) {
		t.Error("the stored image differs")
	}
	expectRefusal(t, errorOf(d.Attachment(ctx, run.ID, 2)), record.NotFound, "has 2 attachments")
	expectRefusal(t, errorOf(send(file("a.zip", []byte("PK\x03\x04\x00")))), record.Invalid, `"a.zip" is not`)
	expectRefusal(t, errorOf(send(file("a", nil))), record.Invalid, "data")
	expectRefusal(t, errorOf(send(file("a\nb", image[:8]))), record.Invalid, "cannot name")
	expectRefusal(t, errorOf(send(slices.Repeat([]record.File{file("a", image[:8])}, 11)...)), record.TooLarge, "10 attachments")
	expectRefusal(t, errorOf(send(file("a", append(image[:8:8], make([]byte, record.MaxAttachedBytes)...)))), record.TooLarge, "20 MiB")
	if got := rig.Must(d.Wait(ctx, rig.Must(send(file("a.pdf", []byte("%PDF-1.7")))).ID)).(record.Run); !strings.Contains(got.Error, "takes no application/pdf") {
		t.Errorf("a PDF gave %+v", got)
	}
	checkStore(d)
}

func TestAProviderIsAskedWhatItOffersAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx := d.Context()
	models := rig.Must(d.Models(ctx, "stub"))
	if len(models) != 2 || !models[0].Default || !slices.Equal(models[0].Efforts, []string{"low", "high"}) {
		t.Errorf("the models are %+v", models)
	}
	d.Check(os.WriteFile(filepath.Join(d.Home, stub.Conversations), []byte(`{"sessions": [
		{"sessionId": "old", "title": "Old", "updatedAt": "2026-01-01T00:00:00Z"}, {"sessionId": "new", "title": "New\nand long", "updatedAt": "2026-02-01T00:00:00Z"}]}`), 0o600))
	thread := rig.Must(d.CreateThread(ctx, record.CreateThread{Cwd: d.Home, Conversation: "old", Model: "large", Effort: "high"})).ID
	if got := rig.Must(d.Conversations(ctx, "stub", d.Home)).Items; len(got) != 2 || got[0].Title != "New" || got[0].Thread != "" || got[1].Thread != thread {
		t.Errorf("the conversations are %+v", got)
	}
	if left := d.Processes(); len(left) > 0 {
		t.Errorf("it left %v", left)
	}

	if got := d.Finish(thread, "settings").Result; got != "large high" {
		t.Errorf("the agent has %q", got)
	}
	rig.Must(d.UpdateThread(ctx, thread, record.UpdateThread{Effort: new("heroic")}))
	if got := d.Finish(thread, "settings"); !strings.Contains(got.Error, `no effort "heroic" with this model: use one of low, high`) {
		t.Errorf("an effort that it lacks gave %+v", got)
	}
	expectRefusal(t, errorOf(d.HandOff(ctx, thread)), record.Unsupported, "stub has no terminal")
}
