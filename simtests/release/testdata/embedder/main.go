// Command embedder runs the demo agent in a daemon of its own.
package main

import (
	"context"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
)

func main() {
	runtime.Init()
	ctx := context.Background()
	daemon := must(runtime.Open(ctx, runtime.Config{DataDir: "data"}))
	defer daemon.Close(ctx)
	client := daemon.Client()
	thread := must(client.CreateThread(ctx, record.CreateThread{Cwd: "/", Provider: "demo", Mode: record.ModeFull}))
	run := must(client.Send(ctx, thread.ID, record.Send{Prompt: "Fix it"}))
	fmt.Println(must(client.Wait(ctx, run.ID)).Head().Status)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
