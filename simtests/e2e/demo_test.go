package e2e

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestTheDemoPlaysAFamilyAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	d, temporary := rig.New(t), t.TempDir()
	demo := d.Command("demo", "--print")
	demo.Env = append(demo.Env, "TMPDIR="+temporary)
	out := bufio.NewReader(rig.Must(demo.StdoutPipe()))
	d.Check(demo.Start())
	link := rig.Must(out.ReadString('\n'))
	d.Client = rig.Must(client.Find(rig.Must(filepath.Glob(filepath.Join(temporary, "reeve-demo-*")))[0]))
	defer d.Close()
	if !strings.HasPrefix(link, d.Client.URL()+"/#/") {
		t.Errorf("the link is %s", link)
	}

	// Its mode and its rule leave the first thread nothing to ask.
	d.Await("the first thread to finish by itself", func() bool {
		threads := rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{})))
		runs := rig.Must(client.Collect(d.Runs(d.Context(), threads[0].ID, client.NewestFirst)))
		return strings.HasSuffix(runs[0].Result, "the test passes.")
	})

	first := rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{})))[0]
	items := rig.Must(client.Collect(d.Items(d.Context(), first.ID, client.NewestFirst)))
	isDone := func(i record.Item) bool {
		return i.Kind == record.ItemPlan && strings.HasSuffix(i.Text, "- [x] Check the fix")
	}
	if !slices.ContainsFunc(items, isDone) || first.Context.Used == 0 || first.Usage != (record.Usage{}) {
		t.Errorf("it should have ticked off a plan, filled some context and spent nothing: %+v", first)
	}

	// A question, a child's approval, and that of a subagent two deep within another child.
	requests := d.Pending("", 3)
	nested := requests[slices.IndexFunc(requests, func(r record.Request) bool { return record.KindOf(r.Owner) == record.KindSubagent })]
	outer := rig.Must(d.Get(d.Context(), nested.Owner)).(record.Subagent).Owner
	if stopped := rig.Must(d.Stop(d.Context(), outer)).(record.Subagent); stopped.Status != record.Interrupted {
		t.Errorf("the outer subagent is %+v", stopped)
	}
	top := rig.Must(d.Get(d.Context(), nested.Thread)).(record.Thread).Parent
	d.Await("the parent's report on the review", func() bool {
		runs := rig.Must(client.Collect(d.Runs(d.Context(), top, client.NewestFirst)))
		return strings.Contains(runs[0].Result, "the review is incomplete")
	})
	question := requests[slices.IndexFunc(requests, func(r record.Request) bool { return r.Kind == record.RequestQuestion })]
	rig.Must(d.Answer(d.Context(), question.ID, record.Verdict{Decision: record.Allow, Answers: map[string][]string{"answer": {"v2"}}}))
	d.Await("the parent's word on the answer", func() bool {
		runs := rig.Must(client.Collect(d.Runs(d.Context(), top, client.NewestFirst)))
		return strings.HasSuffix(runs[0].Result, "your answer was: v2")
	})

	d.Check(demo.Process.Signal(os.Interrupt))
	if err, left := demo.Wait(), rig.Must(os.ReadDir(temporary)); err != nil || len(left) > 0 || len(d.Processes()) > 0 {
		t.Errorf("it ended with %v, leaving %v and %v", err, left, d.Processes())
	}
}
