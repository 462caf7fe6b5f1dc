package runtime_test

import (
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"

	"github.com/reeve-runtime/reeve/runtime"
)

func TestMain(m *testing.M) {
	runtime.Init()
	os.Clearenv() // a provider inherits the environment, and no test may hand it a real one
	goleak.VerifyTestMain(m)
}

func TestCloseUndoesOpen(t *testing.T) {
	registry := prometheus.NewRegistry()
	config := runtime.Config{DataDir: filepath.Join(t.TempDir(), "new", "data"), Registerer: registry}
	for range 2 {
		daemon, err := runtime.Open(t.Context(), config)
		check(err)
		config.Listen = strings.TrimPrefix(daemon.URL(), "http://")
		if families, _ := registry.Gather(); len(families) == 0 {
			t.Error("the program's registry has no series")
		}
		if info, _ := os.Stat(config.DataDir); info.Mode().Perm() != 0o700 {
			t.Errorf("the data directory has mode %v", info.Mode())
		}
		health := func() int {
			reply := httptest.NewRecorder()
			daemon.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, daemon.URL()+"/healthz", nil))
			return reply.Code
		}
		before := health()
		check(errors.Join(daemon.Close(t.Context()), daemon.Close(t.Context())))
		if after := health(); before != http.StatusOK || after != http.StatusServiceUnavailable {
			t.Errorf("health was %d, then %d", before, after)
		}
		if _, err := os.Stat(filepath.Join(config.DataDir, "daemon.json")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("daemon.json: %v", err)
		}
	}
}

func TestASecondDaemonIsRefusedAndNamesTheFirst(t *testing.T) {
	dir := t.TempDir()
	first, err := runtime.Open(t.Context(), runtime.Config{DataDir: dir})
	check(err)
	defer first.Close(t.Context())
	for _, listen := range []string{"", strings.TrimPrefix(first.URL(), "http://")} {
		_, err = runtime.Open(t.Context(), runtime.Config{DataDir: dir, Listen: listen})
		if !errors.Is(err, runtime.ErrRunning) || !strings.Contains(err.Error(), first.URL()) {
			t.Errorf("listening on %q: %v", listen, err)
		}
	}
}

func TestARefusedStartCreatesNothing(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	defer taken.Close()
	for want, config := range map[string]runtime.Config{
		"another program is listening":  {Listen: taken.Addr().String()},
		"should be an address":          {Listen: "7373"},
		"default_provider":              {Settings: runtime.Settings{DefaultProvider: "nobody"}},
		"either a command or a url":     {Settings: runtime.Settings{Notify: []runtime.Notifier{{}}}},
		"must start with https":         {Settings: runtime.Settings{Notify: []runtime.Notifier{{URL: "example.com/topic"}}}},
		`on has "idle"`:                 {Settings: runtime.Settings{Notify: []runtime.Notifier{{URL: "http://localhost", On: []string{"idle"}}}}},
		`"bin/ring", which is relative`: {Settings: runtime.Settings{Notify: []runtime.Notifier{{Command: []string{"bin/ring"}}}}},
		`"./agent", which is relative`:  {Settings: runtime.Settings{Providers: map[string]runtime.Provider{"mine": {Protocol: "acp", Command: []string{"./agent"}}}}},
		"must be positive":              {Settings: runtime.Settings{Limits: runtime.Limits{MaxSessions: -1}}},
	} {
		config.DataDir = filepath.Join(t.TempDir(), "data")
		if _, err := runtime.Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(config.DataDir); err == nil {
			t.Errorf("%s: the data directory was created", want)
		}
	}
}
