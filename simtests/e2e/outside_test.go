package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestAnOutsideAgentsTasksLastAsLongAsItIsPresent(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx := d.Context()
	outside := func() string {
		return rig.Must(d.CreateThread(ctx, record.CreateThread{Cwd: d.Home, Outside: true})).ID
	}
	use := func(thread, tool, arguments string) (result toolResult) {
		d.Check(json.Unmarshal(rig.Must(d.CallTool(ctx, thread, tool, json.RawMessage(arguments))).Content, &result))
		return result
	}
	present, absent := outside(), outside()
	back, untilKilled := make(chan error), make(chan error)
	absentCtx, kill := context.WithCancel(ctx)
	first := d.Client
	go func() { back <- first.BePresent(ctx, present) }()
	go func() { untilKilled <- first.BePresent(absentCtx, absent) }()

	done := use(present, "delegate_task", `{"task": "say done", "wait_seconds": 45}`)
	if got := rig.Must(d.Get(ctx, done.ID)).(record.Task); done.Result != "done" || got.Delivery != record.Delivered {
		t.Errorf("the task is %+v", got)
	}
	if got := use(present, "delegate_task", `{"task": "say hi", "mode": "full"}`); got.Code != string(record.ModeEscalation) {
		t.Errorf("a wider mode gave %+v", got)
	}
	expectRefusal(t, errorOf(d.Send(ctx, present, record.Send{Prompt: "hi"})), record.ThreadBusy, "outside Reeve")
	expectRefusal(t, errorOf(d.CallTool(ctx, present, "ask_user", nil)), record.NotFound, "no tool")
	expectRefusal(t, errorOf(d.CallTool(ctx, done.ChildThread, "task_list", nil)), record.Forbidden, "not an outside agent's")

	kept, lost := use(present, "delegate_task", `{"task": "ask ls"}`), use(absent, "delegate_task", `{"task": "ask ls"}`)
	d.Pending("", 2)
	d.Signal(os.Kill)
	kill()
	if err := <-untilKilled; !errors.Is(err, context.Canceled) {
		t.Errorf("its presence ended with %v", err)
	}
	d.Serve()
	if got := rig.Must(d.Wait(ctx, lost.ID)).(record.Task); got.Cause != record.CauseStopped || threadNow(d, absent).Outside != "" {
		t.Errorf("the task of the agent that went is %+v", got)
	}
	if got := use(present, "task_status", `{"task_id": "`+kept.ID+`"}`); got.Status != record.Running {
		t.Errorf("that of the one that stayed is %+v", got)
	}
	rig.Must(d.TakeBack(ctx, present))
	d.Check(<-back)
	d.AwaitNoProcesses()
	checkStore(d)
}
