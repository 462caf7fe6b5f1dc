//go:build live && linux

package live

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/acpschema"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// overheardAgent is `reeve acp`, with a copy of what each side writes in a pair of files.
const overheardAgent = `#!/bin/sh
tee "$TMPDIR/$$.client" | "$TESTED_REEVE" acp --provider demo | tee "$TMPDIR/$$.agent"
`

// acpx is always given its agent, since by default it would fetch a coding client and launch that.
func (w *world) acpx(args ...string) string {
	w.t.Helper()
	return w.runInProject(append([]string{programs.Node, filepath.Join(programs.Modules, "acpx", "dist", "cli.js"), "--agent", w.path("bin", "agent")}, args...)...)
}

func TestAcpxDrivesReeve(t *testing.T) {
	w := newWorld(t, claude) // which is not launched
	w.addTools("tee")
	w.env = append(w.env, "TESTED_REEVE="+w.binary)
	w.write(w.path("bin", "agent"), overheardAgent)
	w.must(os.Chmod(w.path("bin", "agent"), 0o700)) //nolint:gosec // it is a program
	w.serve()

	shown := w.acpx("--approve-all", "exec", "Fix the failing test")
	requests := list[record.Request](w, "requests")
	if len(requests) == 0 || slices.ContainsFunc(requests, func(r record.Request) bool { return r.Decision != record.Allow || r.AnsweredBy != record.ByUser }) {
		t.Fatalf("the requests are %s, and acpx showed:\n%s", toJSON(requests), shown)
	}
	thread := requests[0].Thread
	run := list[record.Run](w, "threads/"+thread+"/runs")[0]
	w.expectText("what acpx shows", shown, requests[0].Command, w.ended(run, record.Completed).Result, "end_turn")
	w.expectText("its list", w.acpx("sessions", "list"), thread, "Fix the failing test")

	schema := rig.Must(acpschema.Load(filepath.Join(programs.Modules, "@agentclientprotocol", "sdk", "schema", "schema.json")))
	caught := 0
	for _, file := range rig.Must(filepath.Glob(w.path("tmp", "*.agent"))) {
		byClient, byAgent := w.read(strings.TrimSuffix(file, "agent")+"client"), w.read(file)
		w.must(schema.Check(byClient, byAgent))
		if schema.Check(byClient, strings.ReplaceAll(byAgent, "allow_once", "allow_twice")) != nil {
			caught++
		}
	}
	if caught != 1 {
		t.Errorf("a fault that is put in the one session with an approval is found in %d", caught)
	}
}

func TestClaudeOutsideReeveDelegatesThroughIt(t *testing.T) {
	w := newWorld(t, claude)
	defer w.awaitNoProcess()
	defer w.reeve("shutdown") // reeve mcp starts the daemon, with whatever Claude Code has put in its environment
	const server = "reeve-tasks"
	w.runInProject(slices.Concat(w.program, []string{"mcp", "add", server, "--", w.binary, "mcp", "--name", "outer"})...)
	delegate := func(task string, more object) reply {
		more["task"] = task
		return use(w.mcpTool(server, "delegate_task", more))
	}
	prompt := w.model.prompt(
		delegate("Anything", object{"mode": "full"}),
		delegate(w.model.prompt(say("The walls are teal.")), object{"wait_seconds": 45}),
		delegate("Fix the failing test", object{"provider": "demo"}), // which waits for an approval
		say("Done."))
	w.expectText("its reply", w.runInProject(slices.Concat(w.program, []string{"--allowedTools", "mcp__" + server, "--print", prompt})...), "Done.")
	w.expectText("the tools' results", w.model.lastAsked(prompt).texts("tool"), "mode_escalation", "The walls are teal.")

	daemon := rig.Must(client.Find(w.path("data")))
	defer daemon.Close()
	tasks := rig.Must(client.Collect(daemon.Tasks(t.Context(), "outer", client.OldestFirst)))
	if len(tasks) != 2 {
		t.Fatalf("the tasks are %s", toJSON(tasks))
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if left := rig.Must(daemon.Wait(ctx, tasks[1].ID)); left.Head().Cause != record.CauseStopped {
		t.Errorf("once Claude Code has exited, its task is %s", toJSON(left))
	}
}
