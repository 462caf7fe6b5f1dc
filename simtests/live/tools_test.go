//go:build live && linux

package live

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

var agentToken = regexp.MustCompile(`ses_[a-z0-9]+\.[0-9a-f]{64}`)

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
		thread := w.open(record.ModeReadOnly)
		for _, session := range []string{"a new session", "a resumed one"} {
			run := w.ended(w.send(thread, w.reeveTool("list_providers", object{}), say("Listed.")), record.Completed)
			w.expectText("the tool's result in "+session, w.model.lastAsked(run.Prompt).texts("tool"), "asks_verified")
			for pid, line := range w.processes() {
				environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // it may have just ended
				if agentToken.MatchString(line) || agentToken.Match(environment) {
					t.Errorf("the token is in the command line or environment of %s", line)
				}
			}
			w.reeve("stop", thread)
			w.awaitNoProcess()
		}
		if requests := list[record.Request](w, "requests"); len(requests) > 0 {
			t.Errorf("it asked: %s", toJSON(requests))
		}
		w.must(filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && agentToken.MatchString(w.read(path)) {
				t.Errorf("the token is in %s", path)
			}
			return err
		}))
	})
}
