//go:build live && linux

package live

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime"
)

func (w *world) diagnose(wantStatus int) runtime.Diagnosis {
	w.t.Helper()
	o := w.start("doctor", w.name, "--json")()
	var diagnoses []runtime.Diagnosis
	if err := json.Unmarshal([]byte(o.stdout), &diagnoses); err != nil || len(diagnoses) != 1 || o.status != wantStatus {
		w.t.Fatalf("reeve doctor: %v, %+v", err, o)
	}
	if left, err := os.ReadDir(w.path("tmp")); err != nil || len(left)+len(w.processes()) > 0 {
		w.t.Errorf("it left the files %v and the processes %v: %v", left, w.processes(), err)
	}
	return diagnoses[0]
}

func TestDoctor(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		if d, pinned := w.diagnose(0), w.pinnedVersion(); d.Status != "ready" || d.Version != pinned || d.TestedVersion != pinned {
			t.Errorf("package.json pins %s, and the diagnosis is %s", pinned, toJSON(d))
		}
		if len(w.model.asked) > 0 {
			t.Errorf("the model was called: %+v", w.model.asked)
		}
	})
}

func TestDoctorOfANewUser(t *testing.T) {
	// OpenCode has models that need no account, and Gemini refuses the handshake.
	want := map[string]string{"claude": "logged_out", "codex": "logged_out", "pi": "logged_out", "opencode": "ready", "gemini": "failed"}
	forEachAgent(t, func(t *testing.T, w *world) {
		w.must(os.RemoveAll(w.path("home")))
		w.must(os.Mkdir(w.path("home"), 0o700))
		w.env = slices.DeleteFunc(w.env, func(entry string) bool {
			return strings.Contains(entry, "dummy") || strings.Contains(entry, w.model.url)
		})
		status := 1
		if want[w.name] == "ready" {
			status = 0
		}
		d := w.diagnose(status)
		if d.Status != want[w.name] || strings.Contains(strings.ToLower(toJSON(d.Advice)), "log in") == d.OK {
			t.Errorf("the diagnosis is %s", toJSON(d))
		}
	})
}
