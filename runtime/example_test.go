package runtime_test

import (
	"context"
	"fmt"
	"os"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
)

// A program embeds a daemon, and has the scripted demo agent do a job with
// every approval allowed. Its main function has called runtime.Init first.
func ExampleOpen() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "reeve")
	check(err)
	defer os.RemoveAll(dir)

	daemon, err := runtime.Open(ctx, runtime.Config{DataDir: dir})
	check(err)
	defer daemon.Close(ctx)

	reeve := daemon.Client()
	thread, err := reeve.CreateThread(ctx, record.CreateThread{Provider: "demo", Cwd: dir, Mode: record.ModeFull})
	check(err)
	run, err := reeve.Send(ctx, thread.ID, record.Send{Prompt: "Fix the failing test"})
	check(err)
	ended, err := reeve.Wait(ctx, run.ID)
	check(err)
	fmt.Println(ended.(record.Run).Result)
	// Output: Scripted demo: Mean skipped its first value. I fixed the loop, and the test passes.
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
