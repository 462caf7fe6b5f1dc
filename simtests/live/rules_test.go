//go:build live && linux

package live

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is the part of TestConfinement's journey in which rules, and edits mode, meet each provider's own requests.

const (
	deniedByRule    = "touch denied-by-rule"
	similarCommands = 15
)

func (w *world) requestsOf(run record.Run) []record.Request {
	w.t.Helper()
	return slices.DeleteFunc(list[record.Request](w, "requests?thread="+run.Thread), func(r record.Request) bool { return r.Owner != run.ID })
}

func (w *world) answerAlways(request record.Request, want record.Rule) {
	w.t.Helper()
	want.Effect = record.Allow
	want.Cwd = w.path("project")
	if !slices.Equal(request.Proposed, []record.Rule{want}) {
		w.t.Fatalf("it should propose to %s: %s", want, toJSON(request))
	}
	api[record.Request](w, http.MethodPost, "requests/"+request.ID+"/answer", record.Verdict{Decision: record.Allow, Always: true})
}

func (j *journey) answerOnceForAll() {
	var script []reply
	for i := range similarCommands {
		script = append(script, use(j.command(fmt.Sprint("mkdir made-", i))))
	}
	pick := func(wall string) reply { return use(j.mcpTool("paint", "pick", object{"wall": wall})) }
	run := j.begin(append(script, pick("north"), pick("south"), say("Made."))...)

	request := j.pending(record.RequestCommand)
	j.expectText("what a grant covers", request.Covers, "this very command")
	j.answerAlways(request, record.Rule{Command: "mkdir *"})
	request = j.pending(record.RequestTool)
	j.expectText("what a grant covers", request.Covers, "every call of "+request.Tool)
	j.answerAlways(request, record.Rule{Tool: request.Tool})

	j.finish(run)
	for i := range similarCommands {
		j.expectFile(fmt.Sprint("made-", i), true)
	}
	if picks := strings.Count(j.results(run), "picked white"); picks != 2 {
		j.t.Errorf("the tool was called %d times", picks)
	}
}

func (j *journey) expectDenialByRule(run record.Run) {
	j.t.Helper()
	j.expectFile("denied-by-rule", false)
	isIt := func(r record.Request) bool {
		return strings.Contains(r.Command, deniedByRule) && r.Decision == record.Deny && r.AnsweredBy == record.ByRule
	}
	if requests := j.requestsOf(run); !slices.ContainsFunc(requests, isIt) {
		j.t.Errorf("no rule denied it: %s", toJSON(requests))
	}
}

func (j *journey) editAtTheEdges() {
	j.must(os.Symlink(j.home("documents"), j.file("link")))
	plain := j.file("plain.txt")
	guarded := []string{j.file("lib/.cursor/rules"), j.file("lib/.git/config"), j.home("documents/outside.txt"), j.file("link/linked.txt")}
	var script []reply
	for _, path := range append(guarded, plain) {
		j.write(path, "old\n")
		if j.name == claude.name { // it edits nothing outside that it has not read
			script = append(script, use(j.reading(path)))
		}
		script = append(script, use(j.edit(path, "old", "new")))
	}
	run := j.begin(append(script, say("Tried."))...)

	asked := guarded
	if j.name == gemini.name {
		asked = guarded[:1] // it refuses the others by itself
	}
	asksToLook := map[string][]string{claude.name: guarded[2:], opencode.name: guarded[2:3]}
	for _, path := range asked {
		if slices.Contains(asksToLook[j.name], path) {
			j.reeve("approve", j.pending(record.RequestTool).ID)
		}
		request := j.pending(record.RequestFileChange)
		if !slices.Contains(request.Locations, path) {
			j.t.Errorf("the request does not name %s: %s", path, toJSON(request))
		}
		j.reeve("deny", request.ID)
	}
	j.finish(run)
	j.expectText(plain, j.read(plain), "new")
	for _, path := range guarded {
		j.expectText(path, j.read(path), "old")
	}
}
