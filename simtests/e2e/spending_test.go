package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func costs(dollars float64) string {
	return fmt.Sprintf(`update {"sessionUpdate":"usage_update","used":50,"size":1000,"cost":{"amount":%v,"currency":"USD"}}`, dollars)
}

func TestUsageIsAddedUpEachWayAndOutlastsItsThread(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx, top, other := d.Context(), d.Thread(), d.Thread()
	d.Finish(top, costs(0.1)+"; tokens 100 10")
	d.Finish(top, costs(0.3)+"; tokens 100 10")
	d.Finish(other, "tokens 1 2")
	task := rig.Must(d.Delegate(ctx, top, record.Delegate{Task: "tokens 1000 0", WaitSeconds: 45}))
	got := threadNow(d, top)
	if got.Usage != (record.Usage{InputTokens: 200, OutputTokens: 20, CostUSD: 0.3}) || got.DelegatedUsage.Tokens() != 1000 || got.Context.Size != 1000 {
		t.Errorf("the thread is %+v", got)
	}
	if tokens, cost := d.Metric(`reeve_tokens_total{kind="input",provider="stub"}`), d.Metric(`reeve_cost_usd_total{provider="stub"}`); tokens != 1201 || cost < 0.299 || cost > 0.301 {
		t.Errorf("the counters have %v and %v", tokens, cost)
	}
	d.Check(d.DeleteThread(ctx, other))
	d.Signal(os.Kill)
	d.Serve()

	rows := func(f client.UsageFilter) (all []string) {
		for _, row := range rig.Must(d.Usage(ctx, f)).Items {
			all = append(all, fmt.Sprint(row.Key, " ", row.Tokens(), row.CostUSD, row.UnpricedTokens, row.Deleted))
		}
		return all
	}
	for f, want := range map[client.UsageFilter][]string{
		{By: record.ByProvider}:                    {"stub 1223 0.3 1003 false"},
		{By: record.ByFamily}:                      {top + " 1220 0.3 1000 false", other + " 3 0 3 true"},
		{By: record.ByThread, Thread: top}:         {task.ChildThread + " 1000 0 1000 false", top + " 220 0.3 0 false"},
		{Since: "2001-01-01", Until: "2001-12-31"}: nil,
	} {
		if got := rows(f); !slices.Equal(got, want) {
			t.Errorf("%+v gave %q", f, got)
		}
	}
	// These zones are a day apart at all times.
	newest := func(zone string) time.Time {
		return rig.Must(time.Parse(time.DateOnly, rig.Must(d.Usage(ctx, client.UsageFilter{Zone: zone})).Items[0].Key))
	}
	if east, west := newest("Etc/GMT-12"), newest("Etc/GMT+12"); east.Sub(west) != 24*time.Hour {
		t.Errorf("the day is %s in the east and %s in the west", east, west)
	}
	expectRefusal(t, errorOf(d.Usage(ctx, client.UsageFilter{Since: "yesterday"})), record.Invalid, "a date such as")
	expectRefusal(t, errorOf(d.Usage(ctx, client.UsageFilter{Zone: "Atlantis"})), record.Invalid, "no time zone")
}

func TestAChildsSpendingStopsItsWholeFamilyAndLosesNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx := d.Context()
	top := rig.Must(d.CreateThread(ctx, record.CreateThread{Cwd: d.Home, Budget: record.Budget{MaxCost: 1}})).ID
	running, queued := d.Prompt(top, "ask ls"), d.Prompt(top, "say next")
	request := d.Asked(top)
	task := rig.Must(d.Delegate(ctx, top, record.Delegate{Task: costs(1.5) + "; hang"}))
	for _, id := range []string{task.ID, running, request.ID} {
		if got := rig.Must(d.Wait(ctx, id)).Head(); got.Cause != record.CauseBudget {
			t.Errorf("got %+v", got)
		}
	}
	d.AwaitNoProcesses()
	expectRefusal(t, errorOf(d.Send(ctx, top, record.Send{Prompt: "more"})), record.LimitReached, "$1.5 of $1")
	expectRefusal(t, errorOf(d.Send(ctx, task.ChildThread, record.Send{Prompt: "more"})), record.LimitReached, "budget")
	expectRefusal(t, errorOf(d.Resume(ctx, top)), record.LimitReached, "budget")
	expectRefusal(t, errorOf(d.UpdateThread(ctx, task.ChildThread, record.UpdateThread{MaxCost: new(9.0)})), record.Unsupported, top)

	rig.Must(d.UpdateThread(ctx, top, record.UpdateThread{MaxCost: new(9.0)}))
	rig.Must(d.Resume(ctx, top))
	if got := rig.Must(d.Wait(ctx, queued)).(record.Run); got.Result != "next" {
		t.Errorf("the held prompt gave %+v", got)
	}
	if got := rig.Must(d.Get(ctx, task.ID)).(record.Task); got.Delivery != record.Delivered {
		t.Errorf("the task is %+v", got)
	}
}
