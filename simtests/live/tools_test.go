//go:build live && linux

package live

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// agentToken is the form of the token of Reeve's tools.
var agentToken = regexp.MustCompile(`\b[A-Z2-7]{26}\b`)

// overhearToken copies what providers are sent to a file outside the world. The function that
// it returns gives the latest session's token, so that a test looks for the real one.
func (w *world) overhearToken() (latest func() string) {
	heard := filepath.Join(w.t.TempDir(), "heard")
	tee, err := exec.LookPath("tee")
	w.must(err)
	w.program = append([]string{w.path("bin", "bash"), "-c", `exec "${@:2}" < <(exec "$0" "$1")`, tee, heard}, w.program...)
	w.writable = []string{filepath.Dir(heard)}
	w.configure()
	return func() string {
		w.t.Helper()
		token := agentToken.FindString(w.read(heard))
		if token == "" {
			w.t.Fatalf("the provider was sent no token of the form %s", agentToken)
		}
		return token
	}
}

// reeveTool is a call of one of Reeve's own tools.
func (a agent) reeveTool(name string, arguments object) reply {
	return use(a.mcpTool(provider.ToolServer, name, arguments))
}

func TestReevesToolsNeedNoApprovalAndHideTheirToken(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.Host, "127.0.0.1:") {
				t.Errorf("the user's proxy was asked for %s", r.URL)
			}
			reply.WriteHeader(http.StatusBadRequest)
		}))
		defer proxy.Close()
		w.env = append(w.env, "HTTP_PROXY="+proxy.URL)
		latestToken := w.overhearToken()
		var tokens []string
		hasToken := func(text string) bool {
			return slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(text, token) })
		}
		thread := w.open(record.ModeReadOnly)
		for _, session := range []string{"a new session", "a resumed one"} {
			run := w.ended(w.send(thread, w.reeveTool("list_providers", object{}), say("Listed.")), record.Completed)
			w.expectText("the tool's result in "+session, w.model.lastAsked(run.Prompt).texts("tool"), "asks_verified")
			tokens = append(tokens, latestToken())
			for pid, line := range w.processes() {
				environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // it may have just ended
				if hasToken(line) || hasToken(string(environment)) {
					t.Errorf("the token is in the command line or environment of %s", line)
				}
			}
			w.reeve("stop", thread)
			w.awaitNoProcess()
			w.reeve("set", thread, "--mode", string(record.ModeAsk)) // in which the provider's files outlast it, to be searched
		}
		if requests := list[record.Request](w, "requests"); len(requests) > 0 {
			t.Errorf("it asked: %s", toJSON(requests))
		}
		w.must(filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && hasToken(w.read(path)) {
				t.Errorf("the token is in %s", path)
			}
			return err
		}))
	})
}
