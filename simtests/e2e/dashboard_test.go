package e2e

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// fetch sends a GET with the token and one more header, and leaves the reply's encoding alone.
func fetch(d *rig.Daemon, path, header, value string) (status int, _ http.Header, _ io.Reader) {
	request := rig.Must(http.NewRequestWithContext(d.Context(), http.MethodGet, d.URL+path, nil))
	request.Header.Set("Authorization", "Bearer "+d.Token)
	request.Header.Set("Accept-Encoding", "identity")
	request.Header.Set(header, value)
	if header == "Host" {
		request.Host = value
	}
	response, err := http.DefaultClient.Do(request)
	d.Check(err)
	d.T.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Header, response.Body
}

func startBehindAProxy(t *testing.T) *rig.Daemon {
	d := rig.New(t)
	config := filepath.Join(d.Data, "config.toml")
	settings := `public_url = "https://reeve.example.com/agents/"` + "\n" + string(rig.Must(os.ReadFile(config)))
	d.Check(os.WriteFile(config, []byte(settings), 0o600)) //nolint:gosec // the directory is the test's own
	d.Serve()
	return d
}

func TestAForeignHostIsRefusedOnEveryRoute(t *testing.T) {
	t.Parallel()
	d := startBehindAProxy(t)
	for host, accepted := range map[string]bool{
		"localhost:9": true, "127.0.0.2": true, "[::1]:7373": true, "Reeve.Example.com.": true,
		"example.com": false, "localhost.example.com": false, "127.0.0.1.example.com": false, "192.0.2.1": false,
	} {
		for _, path := range []string{"/", "/assets/main.js", "/healthz", "/metrics", "/openapi.json", "/mcp", "/v1/threads", "/sign-in"} {
			_, _, body := fetch(d, path, "Host", host)
			if refused := strings.Contains(string(rig.Must(io.ReadAll(body))), `"code":"foreign_host"`); refused == accepted {
				t.Errorf("%s%s: refused is %v", host, path, refused)
			}
		}
	}
}

func TestASignInCodeGivesATokenOnce(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	code := rig.Must(d.SignIn(d.Context())).Code
	for _, c := range []struct {
		token, route, body string
		status             int
	}{
		{"", "POST /v1/sign-in-codes", "", 401},
		{code, "GET /v1/threads", "", 401},
		{"", "POST /sign-in", `{"code":""}`, 401},
		{"", "POST /sign-in", `{"code":"` + strings.Repeat("A", 2000) + `"}`, 413},
		{"", "POST /sign-in", `{"code":"` + code + `"}`, 200},
		{"", "POST /sign-in", `{"code":"` + code + `"}`, 401},
	} {
		if got := call(d, c.token, c.route, c.body); got.status != c.status || strings.Contains(got.body, `"token":`) != (c.status == 200) || strings.Contains(got.body, d.Token) {
			t.Errorf("%s %.50s: got %+v", c.route, c.body, got)
		}
	}
	if log := string(rig.Must(os.ReadFile(filepath.Join(d.Home, "log")))); strings.Contains(log, code) || strings.Contains(log, d.Token) {
		t.Errorf("the log has a secret:\n%s", log)
	}
}

func TestOpenKeepsTheCodeOffTheCommandLine(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread, opener := d.Thread(), filepath.Join(d.Home, "opener")
	d.Check(os.WriteFile(opener, []byte("#!/bin/sh\necho \"$@\" >args.new && mv args.new args\n"), 0o700)) //nolint:gosec // it is a program
	open := d.Command("open", thread[:8])
	open.Env = append(open.Env, "BROWSER="+opener)
	link := strings.TrimSpace(string(rig.Must(open.Output())))
	address, code, _ := strings.Cut(link, "?code=")
	if address != d.URL+"/#/threads/"+thread {
		t.Errorf("the link is %s", link)
	}

	var args []byte
	d.Await("the opener to run", func() bool {
		args, _ = os.ReadFile(filepath.Join(d.Home, "args")) // it is not there at first
		return args != nil
	})
	file := strings.TrimPrefix(strings.TrimSpace(string(args)), "file://")
	if strings.Contains(file, code) || rig.Must(os.Stat(file)).Mode().Perm() != 0o600 || !strings.Contains(string(rig.Must(os.ReadFile(file))), link) {
		t.Errorf("the opener got %s", args)
	}
	if out, err := d.Command("open", "--qr").CombinedOutput(); err == nil || !strings.Contains(string(out), "set public_url") {
		t.Errorf("--qr without public_url gave %v: %s", err, out)
	}
}

func TestTheQRCodeLeadsThroughThePublicURL(t *testing.T) {
	t.Parallel()
	out := string(rig.Must(startBehindAProxy(t).Command("open", "--qr").Output()))
	if !strings.Contains(out, "█ ▄▄▄▄▄ █") || !strings.Contains(out, "\nhttps://reeve.example.com/agents/#/?code=") {
		t.Errorf("it printed\n%s", out)
	}
}

func TestThePageIsServedUnderItsPolicy(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	_, header, _ := fetch(d, "/", "Authorization", "")
	if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "require-trusted-types-for") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	if status, _, _ := fetch(d, "/", "If-None-Match", header.Get("ETag")); status != http.StatusNotModified {
		t.Errorf("a page that the browser has gave %d", status)
	}
	parsed := call(d, d.Token, "POST /v1/markdown", `{"texts":["*a*",""]}`).body
	if want := `{"items":[{"blocks":[{"tag":"p","children":[{"tag":"em","children":[{"text":"a"}]}]}],"last_block_line":0},{"blocks":[],`; !strings.HasPrefix(parsed, want) {
		t.Errorf("Markdown gave %s", parsed)
	}
	if got := call(d, d.Token, "POST /v1/markdown", `{"texts":["`+strings.Repeat("a", 300_000)+`"]}`); got.status != http.StatusRequestEntityTooLarge {
		t.Errorf("too much Markdown gave %d", got.status)
	}
}

func TestARecordsIDIsACursor(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	first, second := d.Finish(thread, "say a"), d.Finish(thread, "say b")
	var page record.Page[record.Run]
	d.Check(json.Unmarshal([]byte(call(d, d.Token, "GET /v1/threads/"+thread+"/runs?order=desc&cursor="+second.ID, "").body), &page))
	if len(page.Items) != 1 || page.Items[0].ID != first.ID {
		t.Errorf("before the second run come %+v", page.Items)
	}
	if got := call(d, d.Token, "GET /v1/threads?cursor=thr_none", ""); got.status != http.StatusUnprocessableEntity {
		t.Errorf("a cursor that names nothing gave %+v", got)
	}
}

type counted struct {
	io.Reader
	bytes int
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += n
	return n, err
}

func TestAThreadWithLargeOutputIsSmallOnTheWire(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, `heartbeat = "1h"`) // so that nothing but a flush can deliver an event
	thread := d.Thread()
	for range 10 {
		d.Finish(thread, strings.Repeat("tool 2000;", 5)+"tool 921600; say done")
	}
	_, _, body := fetch(d, "/v1/events?thread="+thread, "Accept-Encoding", "br, gzip")
	wire := &counted{Reader: body}
	lines, plain := bufio.NewReader(rig.Must(gzip.NewReader(wire))), 0
	readTo := func(text string) {
		for line := ""; !strings.Contains(line, text); plain += len(line) {
			line = rig.Must(lines.ReadString('\n'))
		}
	}
	readTo("event: live")
	t.Logf("the snapshot is %d bytes, and %d on the wire", plain, wire.bytes)
	if plain > 64<<10 || wire.bytes > 8<<10 {
		t.Error("that is too large")
	}
	d.Prompt(thread, "say flushed; hang")
	readTo("flushed")

	items := rig.Must(d.Tree(d.Context(), thread)).Items
	for _, item := range items {
		if item.Size == 921600 {
			_, _, body = fetch(d, "/v1/items/"+item.ID+"/content", "Accept-Encoding", "gzip")
		}
	}
	if text := rig.Must(io.ReadAll(rig.Must(gzip.NewReader(body)))); len(text) != 921600 {
		t.Errorf("the content has %d bytes", len(text))
	}
	for accepted, want := range map[string]string{"gzip": "gzip", "gzip;q=0.5": "gzip", "gzip; q=0": "", "identity": ""} {
		if _, header, _ := fetch(d, "/v1/threads/"+thread+"/tree", "Accept-Encoding", accepted); header.Get("Content-Encoding") != want {
			t.Errorf("accepting %q gave the encoding %q", accepted, header.Get("Content-Encoding"))
		}
	}
}
