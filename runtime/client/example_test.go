package client_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func TestMain(m *testing.M) {
	runtime.Init()
	os.Clearenv() // a provider inherits the environment, and no test may hand it a real one
	m.Run()
}

// A client follows a thread, allows its commands and denies its edits.
func Example() {
	ctx := context.Background()
	dir, stop := startDaemon(ctx)
	defer stop()

	reeve, err := client.Find(dir)
	check(err)
	defer reeve.Close()
	thread, err := reeve.CreateThread(ctx, record.CreateThread{Provider: "demo", Cwd: dir})
	check(err)
	run, err := reeve.Send(ctx, thread.ID, record.Send{Prompt: "Fix the failing test"}, client.IdempotencyKey("job-1"))
	check(err)

	var view client.View
	for event, err := range reeve.Follow(ctx, thread.ID, "") {
		check(err)
		view.Apply(event)
		for _, request := range event.Change.Requests {
			if request.Status != record.Pending {
				continue
			}
			verdict := record.Verdict{Decision: record.Deny}
			if request.Kind == record.RequestCommand {
				verdict.Decision = record.Allow
			}
			_, err := reeve.Answer(ctx, request.ID, verdict)
			check(err)
			fmt.Println(verdict.Decision, request.Title)
		}
		if run := view.Get(run.ID).(record.Run); run.IsClosed() {
			fmt.Println(run.Result)
			break
		}
	}
	// Output:
	// allow go test ./stats
	// deny Edit stats/mean.go
	// Scripted demo: Mean skips its first value. You denied the edit, so the test still fails.
}

// startDaemon stands in for "reeve serve".
func startDaemon(ctx context.Context) (dataDir string, stop func()) {
	dataDir, err := os.MkdirTemp("", "reeve")
	check(err)
	daemon, err := runtime.Open(ctx, runtime.Config{DataDir: dataDir})
	check(err)
	return dataDir, func() {
		check(daemon.Close(ctx))
		check(os.RemoveAll(dataDir))
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
