//go:build live && linux

package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestAProjectsProgramsAreShownAndOneAnswerServesAllItsThreads(t *testing.T) {
	p := newPage(t, rig.StubAs("opencode"))
	project := t.TempDir()
	settings := `{"mcp": {"notes": {"type": "local", "command": ["sh", "-c", "echo <b>hello</b>"]}}}`
	p.Check(os.WriteFile(filepath.Join(project, "opencode.json"), []byte(settings), 0o600))
	var threads, runs []string
	for range 2 {
		thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Provider: "opencode", Cwd: project})).ID
		threads = append(threads, thread)
		runs = append(runs, p.Prompt(thread, "say started"))
		p.Asked(thread)
	}
	p.signIn("threads/" + threads[0])
	p.See(".card", "opencode.json")
	p.See(".card", "echo <b>hello</b>")
	p.look("trust")

	p.Click(".card button", "Allow")
	for _, id := range runs {
		if run := rig.Must(p.Wait(p.Context(), id)).(record.Run); run.Result != "started" {
			t.Errorf("got %+v", run)
		}
	}
}

func TestACardShowsTheAgentsOptionsAndLocations(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Prompt(thread, `permit {"toolCallId":"c","kind":"read","title":"Read the keys","locations":[{"path":"/secret/keys"}]}`)
	p.Asked(thread)
	p.signIn("threads/" + thread)
	p.See(".card", "/secret/keys")
	p.See(".card", "If you allow, Reeve replies “allow”. If you deny, Reeve replies “deny”. Reeve never sends the reply “always”.")
	p.look("locations")
}
