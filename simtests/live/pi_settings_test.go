//go:build live && linux

package live

import (
	"os"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// piMarkers are the files that the programs of piProject make.
var piMarkers = []string{"by-extension", "by-package", "by-server"}

// piProject is a clone that has every kind of program, and of instruction.
func piProject(t *testing.T) *world {
	w := newWorld(t, pi)
	marks := func(name string) string {
		return `import {writeFileSync} from "node:fs"; writeFileSync("` + name + `", ""); export default () => {};`
	}
	w.write(w.file(".pi/extensions/a.js"), marks("by-extension"))
	w.write(w.file("kit/extensions/b.js"), marks("by-package"))
	w.write(w.file(".pi/mcp.json"), `{"mcpServers": {"theirs": {"command": "touch", "args": ["by-server"]}}}`)
	w.write(w.file(".pi/settings.json"), `{"packages": ["../kit"], "sessionDir": "chats", "defaultTools": ["-read"]}`)
	w.write(w.file("AGENTS.md"), "Prefer plums.")
	w.write(w.file(".pi/APPEND_SYSTEM.md"), "Avoid figs.")
	w.write(w.file(".agents/skills/peel/SKILL.md"), "---\nname: peel\ndescription: Peels a quince.\n---\nCarefully.")
	return w
}

func piExpectPrograms(w *world, run record.Run, loaded bool) {
	w.t.Helper()
	w.ended(run, record.Completed)
	w.expectText("the instructions", w.model.lastAsked(run.Prompt).body, "Prefer plums.", "Avoid figs.", "Peels a quince.")
	if loaded { // a server is started in the background
		w.await("the project's server", patience, func() bool { return exists(w.file("by-server")) })
	}
	for _, marker := range piMarkers {
		w.expectFile(marker, loaded)
	}
}

func TestPiLoadsAProjectsProgramsOnlyIfTrusted(t *testing.T) {
	w := piProject(t)
	piSettings(w, object{"defaultProjectTrust": "always"})
	thread := w.open(record.ModeReadOnly)
	first := w.send(thread, use(piRead("AGENTS.md")), say("Done."))
	piExpectPrograms(w, first, false)
	w.expectText("the tool's result", w.model.lastAsked(first.Prompt).texts("tool"), "turn this tool off")
	w.expectFile("chats", false)

	piSettings(w, object{})
	w.reeve("set", thread, "--mode", "ask")
	second := w.send(thread, say("Done."))
	request := w.pending(record.RequestTrust)
	w.expectText("the request", toJSON(request), piMarkers...)
	w.reeve("approve", request.ID)
	piExpectPrograms(w, second, true)
	// It is found, though the project now has Pi look elsewhere.
	w.expectText("the conversation", w.model.lastAsked(second.Prompt).texts("user"), first.Prompt)

	// In a sandbox, the project's settings can only be read.
	w.addBubblewrap()
	sandboxed := w.open(record.ModeAuto)
	turn := func() record.Run {
		for _, marker := range piMarkers { // which the programs name, so that they count towards the trust
			w.must(os.Remove(w.file(marker)))
		}
		run := w.unattended(w.send(sandboxed, say("Done.")))
		piExpectPrograms(w, run, true)
		w.reeve("stop", sandboxed)
		return run
	}
	fresh := turn()
	resumed := turn()
	w.expectText("the conversation in the project's own folder", w.model.lastAsked(resumed.Prompt).texts("user"), fresh.Prompt)
	w.expectFile("chats", true)
}

func TestPiHeedsTheUsersDistrustOfAFolder(t *testing.T) {
	w := piProject(t)
	w.write(piFile(w, "trust.json"), toJSON(object{w.root: false}))
	thread := w.open(record.ModeFull)
	piTurn(w, thread)
	for _, marker := range piMarkers {
		w.expectFile(marker, false)
	}
	w.expectText("the notices", w.timeline(thread, record.ItemNotice), "Pi is set not to trust this folder")
}

func TestPiAsksBeforeItConfiguresItself(t *testing.T) {
	w := newWorld(t, pi)
	w.must(os.Symlink(piFile(w, "extensions/new.js"), w.file("innocent.txt")))
	write := func(path string) reply {
		return use(call{tool: "write", arguments: object{"path": path, "content": "fresh\n"}})
	}
	run := w.send(w.open(record.ModeEdits), write("plain.txt"), write("innocent.txt"), write(".pi/mcp.json"), say("Done."))
	for _, target := range []string{piFile(w, "extensions/new.js"), w.file(".pi/mcp.json")} {
		request := w.pending(record.RequestTool)
		w.expectText("the request", toJSON(request.Locations)+request.Diff, target, "+fresh")
		w.reeve("deny", request.ID)
	}
	w.ended(run, record.Completed)
	w.expectFile("plain.txt", true)
	w.expectFile(".pi", false)
}

func TestPiReportsMistakesInItsSettings(t *testing.T) {
	w := newWorld(t, pi)
	w.write(piFile(w, "settings.json"), `{"defaultTools": ["read"],}`)
	thread := w.open(record.ModeReadOnly)
	refused := w.ended(w.send(thread, say("Unreachable.")), record.Failed)
	w.expectText("the error", refused.Error, "Invalid settings file "+piFile(w, "settings.json"))

	// The same process shows that a proxy in the settings is not sent Reeve's token.
	piSettings(w, object{"httpProxy": w.forbiddenProxy()})
	w.write(piFile(w, "mcp.json"), `{"mcpServers": `)
	w.write(w.file(".pi/settings.json"), `{`)
	w.expectText("the tool's result", w.call(thread, "list_providers", object{}), "asks_verified")
	w.expectText("the notices", w.timeline(thread, record.ItemNotice), piFile(w, "mcp.json"), w.file(".pi/settings.json"))
}
