//go:build live && linux

package live

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestAutoTestsAModuleAndInstallsAPackage(t *testing.T) {
	w := newUsersWorld(t, claude)
	w.addTools("go", "npm")
	w.must(os.Symlink(programs.Node, w.path("bin", "node")))
	w.write(w.file("go.mod"), "module tiny\n")
	w.write(w.file("tiny_test.go"), "package tiny\n\nimport \"testing\"\n\nfunc TestTiny(t *testing.T) { t.TempDir() }\n")
	w.write(w.file("package.json"), "{}")
	registry := w.npmRegistry()
	w.write(w.home(".npmrc"), "registry="+registry.URL+"\n")
	thread := w.open(record.ModeAuto)
	api[record.Rule](w, http.MethodPost, "rules", object{"effect": record.Allow, "host": registry.Listener.Addr().String()})

	run := w.unattended(w.send(thread,
		use(w.command("go test -v")), use(w.command("npm install tiny && node --print 'require(\"tiny\")'")), say("Done.")))
	w.expectText("the tools' results", w.results(run), "--- PASS: TestTiny", "installed-42")
	for _, cache := range []string{".cache", ".npm", "go/pkg"} {
		if entries, _ := os.ReadDir(w.home(cache)); len(entries) > 0 {
			t.Errorf("the user's own %s was written: %v", cache, entries)
		}
	}
}

// npmRegistry has one package, tiny.
func (w *world) npmRegistry() *httptest.Server {
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	for name, text := range map[string]string{"package.json": `{"name": "tiny", "version": "1.0.0"}`, "index.js": `module.exports = "installed-" + 6 * 7`} {
		w.must(archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(text))}))
		_, err := archive.Write([]byte(text))
		w.must(err)
	}
	w.must(errors.Join(archive.Close(), zipped.Close()))

	mux := http.NewServeMux()
	registry := httptest.NewServer(mux)
	w.t.Cleanup(registry.Close)
	version := object{"name": "tiny", "version": "1.0.0", "dist": object{"tarball": registry.URL + "/tiny.tgz"}}
	mux.Handle("GET /tiny", serving(toJSON(object{"name": "tiny", "dist-tags": object{"latest": "1.0.0"}, "versions": object{"1.0.0": version}})))
	mux.Handle("GET /tiny.tgz", serving(tarball.String()))
	return registry
}

func serving(body string) http.HandlerFunc {
	return func(reply http.ResponseWriter, _ *http.Request) {
		if strings.HasPrefix(body, "{") {
			reply.Header().Set("Content-Type", "application/json")
		}
		_, _ = reply.Write([]byte(body)) // its client shows a failure
	}
}

func TestAutoOutlivesTheDaemonWithANetworkRequestPending(t *testing.T) {
	w := newUsersWorld(t, codex)
	site := httptest.NewServer(serving("the site's page"))
	defer site.Close()
	run := w.send(w.open(record.ModeAuto), use(w.command("curl -sS --noproxy '' "+site.URL)), use(w.command("touch after")), say("Fetched."))
	request := w.pending(record.RequestNetwork)
	before := w.session(run)

	w.endDaemon(syscall.SIGKILL)
	w.serve()
	w.reeve("approve", request.ID)
	w.unattended(run)
	w.expectText("the tools' results", w.results(run), "the site's page")
	w.expectFile("after", true)
	if after := w.session(run); after.PID != before.PID || !after.Confinement.Sandbox {
		t.Errorf("the session was %s, and is %s", toJSON(before), toJSON(after))
	}
}
