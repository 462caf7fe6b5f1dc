package e2e

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func tokenFor(d *rig.Daemon, scope record.Scope) string {
	return strings.TrimSpace(string(rig.Must(d.Command("token", "create", "my-"+string(scope), "--scope", string(scope)).Output())))
}

// A route that is added must be given a place here, or be for admin.
func TestEveryRouteNeedsItsScope(t *testing.T) {
	t.Parallel()
	forAdmin := []string{"GET /v1/backup", "GET /v1/debug/pprof/{name}", "GET /v1/tokens", "GET /v1/threads/{id}/presence", "GET /v1/providers/{name}/models", "GET /v1/conversations"}
	forAnswer := []string{
		"POST /v1/requests/{id}/answer", "POST /v1/threads/{id}/stop", "POST /v1/runs/{id}/stop", "POST /v1/subagents/{id}/stop", "POST /v1/tasks/{id}/stop",
		"POST /v1/threads/{id}/read",
	}
	d := rig.Start(t)
	reader := tokenFor(d, record.ScopeRead)
	answerer := tokenFor(d, record.ScopeAnswer)
	var described struct{ Paths map[string]map[string]any }
	d.Check(json.Unmarshal([]byte(call(d, "", "GET /openapi.json", "").body), &described))
	refusals := 0
	for path, methods := range described.Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + path
			if route == "POST /sign-in" || route == "DELETE /v1/token" {
				continue
			}
			reads := method == "get" && !slices.Contains(forAdmin, route) || route == "POST /v1/markdown"
			for token, may := range map[string]bool{reader: reads, answerer: reads || slices.Contains(forAnswer, route)} {
				// The query is wrong, so that a call which is let in does nothing.
				got := call(d, token, strings.NewReplacer("{", "", "}", "").Replace(route)+"?wrong=1", "")
				if refused := got.status == http.StatusForbidden; refused == may {
					t.Errorf("%s, for the answerer %t: %+v", route, token == answerer, got)
				} else if refused {
					refusals++
				}
			}
		}
	}
	if refusals == 0 {
		t.Error("no route was tried")
	}
}

func TestATokenIsNamedInItsAnswersAndLastsUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	secret := tokenFor(d, record.ScopeAnswer)
	phone := client.New(d.URL, secret)
	defer phone.Close()
	d.Prompt(d.Thread(), "ask one; ask two")
	says(d, "restart", 0)
	if got := rig.Must(phone.Answer(d.Context(), d.Asked("").ID, allow)); got.AnsweredWith != "my-answer" {
		t.Errorf("the phone's answer is %+v", got)
	}
	if got := rig.Must(d.Answer(d.Context(), d.Asked("").ID, allow)); got.AnsweredWith != record.FileToken {
		t.Errorf("the owner's answer is %+v", got)
	}
	says(d, "token ls", 0, "my-answer", "token-file")
	says(d, "token create MY-answer --scope read", 1, "already")
	says(d, "token create ../x --scope read", 1, "letters, digits")
	says(d, "token create x", 2, "--scope")
	if strings.Contains(string(rig.Must(os.ReadFile(filepath.Join(d.Data, "tokens.json"))))+d.Log(), secret) {
		t.Error("the secret is on the disk")
	}

	var last error
	for event, err := range phone.Follow(d.Context(), "", "") {
		if event.Type == record.EventLive {
			says(d, "token revoke my-answer", 0)
		}
		last = err
	}
	if !errors.Is(last, record.Unauthorized) {
		t.Errorf("its stream ended with %v", last)
	}
	d.Signal(os.Kill)
	d.Serve()
	if got := call(d, secret, "GET /v1/threads", ""); got.status != http.StatusUnauthorized {
		t.Errorf("after a restart: %+v", got)
	}

	says(d, "token revoke token-file", 0)
	says(d, "ls", 0)
	if got := call(d, d.Token, "GET /v1/threads", ""); got.status != http.StatusUnauthorized {
		t.Errorf("with what the token file had: %+v", got)
	}
}

func TestEachBrowserGetsItsOwnTokenInPlaceOfItsLast(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	signIn := func(earlier string) (token record.Token) {
		got := call(d, earlier, "POST /sign-in", `{"code":"`+rig.Must(d.SignIn(d.Context())).Code+`"}`)
		d.Check(json.Unmarshal([]byte(got.body), &token))
		return token
	}
	laptop := signIn("")
	phone := signIn(d.Token)
	again := signIn(laptop.Secret)
	call(d, phone.Secret, "DELETE /v1/token", "")
	for secret, want := range map[string]int{laptop.Secret: 401, phone.Secret: 401, again.Secret: 200, d.Token: 200} {
		if got := call(d, secret, "GET /v1/threads", ""); got.status != want {
			t.Errorf("want %d, got %+v", want, got)
		}
	}
}

func TestNoProcessOfAnAgentCanUseAPersonsToken(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	waiting := d.Thread()
	d.Prompt(waiting, "ask ls")
	request := d.Asked(waiting)
	bySocket := "reeve --data " + d.Data + " approve " + request.ID
	byPort := "env REEVE_URL=" + d.URL + " REEVE_TOKEN=" + d.Token + " reeve approve " + request.ID
	orphaned := func(command string) string {
		return "setsid -f env -i PATH=$PATH " + command + " 2>&1 | cat"
	}
	for _, restart := range []bool{false, true} {
		thread := d.Thread()
		d.Finish(thread, "say warm")
		if restart {
			says(d, "restart", 0)
		}
		for _, script := range []string{bySocket, byPort, orphaned(bySocket), orphaned(byPort)} {
			if got := d.Finish(thread, "sh "+script); !strings.Contains(got.Result, "one of Reeve's own agents") {
				t.Errorf("%s gave %q", script, got.Result)
			}
		}
	}
	says(d, "approve "+request.ID, 0)
}

func TestWhoeverTakesThePortIsNotSentTheToken(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	watcher := onTerminal(d, "requests", "-w")
	d.Prompt(d.Thread(), "ask first")
	watcher.shows("first") // a link that fails before it has brought anything is not tried again
	d.Signal(syscall.SIGKILL)
	stranger := rig.Must(new(net.ListenConfig).Listen(d.Context(), "tcp", strings.TrimPrefix(d.URL, "http://")))
	defer stranger.Close()
	var visited atomic.Bool
	go func() {
		if conn, err := stranger.Accept(); err == nil {
			visited.Store(true)
			_ = conn.Close()
		}
	}()
	watcher.shows("Reconnecting")
	d.URL = "" // so that the next one picks another port
	d.Serve()
	d.Prompt(d.Thread(), "ask something")
	watcher.shows("something")
	if visited.Load() {
		t.Error("the command went to the port")
	}
	watcher.types("\x03")
	watcher.exits(130)
}
