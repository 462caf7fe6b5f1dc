//go:build live && linux

package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestAHeldQueueSaysWhyAndCanBeResumed(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.Prompt(thread, "until go; fail out of credit")
	held := p.Prompt(thread, "say resumed")
	p.Check(os.WriteFile(filepath.Join(p.Home, "go"), nil, 0o600))
	p.signIn("threads/" + thread)
	p.See(".held", "1 prompt held, since an earlier run did not complete.")
	p.See(".heading .status", "Held")
	p.look("held")

	p.Click(".held button", "Resume")
	if run := rig.Must(p.Wait(p.Context(), held)).(record.Run); run.Result != "resumed" {
		t.Errorf("got %+v", run)
	}
	p.Until(`!$(".held")`)
}

func TestStopAllEndsAPersonsRunBeneath(t *testing.T) {
	p := newPage(t)
	root := p.Thread()
	task := rig.Must(p.Delegate(p.Context(), root, record.Delegate{Task: "say done"}))
	rig.Must(p.Wait(p.Context(), task.ID))
	run := p.Prompt(task.ChildThread, "ask mine")
	p.Asked(task.ChildThread)
	p.signIn("threads/" + root)

	p.Click("button[aria-label=More]", "")
	p.Click(".menu button", "Stop all")
	if got := rig.Must(p.Wait(p.Context(), run)).Head(); got.Cause != record.CauseStopped {
		t.Errorf("got %+v", got)
	}
}
