//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

// peerVersion is that of sandbox-agent, a daemon in Rust that relays ACP over HTTP, and neither stores nor supervises.
const peerVersion = "0.4.2"

var peerProgram = sync.OnceValues(func() (string, error) {
	name := "@sandbox-agent/cli-linux-" + map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "reeve-bench", peerVersion)
	program := filepath.Join(dir, "node_modules", name, "bin", "sandbox-agent")
	// It is made executable last, so an install that was cut short is done again.
	if _, err := exec.LookPath(program); err == nil {
		return program, nil
	}
	install := exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", name+"@"+peerVersion)
	if out, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing the peer: %w\n%s", err, out)
	}
	return program, os.Chmod(program, 0o700) //nolint:gosec // it is a program
})

type peer struct {
	b       *testing.B
	home    string
	address string
	process *exec.Cmd
	http    *http.Client
}

// newPeer starts nothing. The peer is to have a fresh home, an empty PATH, and the stub as its only agent.
func newPeer(b *testing.B) *peer {
	p := &peer{b: b, home: b.TempDir(), address: freeAddress(), http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}}
	if _, err := peerProgram(); err != nil {
		b.Fatal(err)
	}
	agents := filepath.Join(p.home, ".local/share/sandbox-agent/bin/agent_processes")
	launcher := fmt.Sprintf("#!/bin/sh\nexec '%s' %s\n", rig.Must(os.Executable()), stub.Argument)
	rig.Must(0, os.MkdirAll(agents, 0o700))
	rig.Must(0, os.WriteFile(filepath.Join(agents, "mock-acp"), []byte(launcher), 0o700)) //nolint:gosec // it is a program
	b.Cleanup(p.stop)
	return p
}

func freeAddress() string {
	listener := rig.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

func (p *peer) start() *peer {
	host, port, _ := strings.Cut(p.address, ":")
	p.process = exec.Command(rig.Must(peerProgram()), "server", "--no-telemetry", "--no-token", "-H", host, "-p", port)
	p.process.Env = []string{"HOME=" + p.home, "PATH=" + filepath.Join(p.home, "nothing"), "SANDBOX_AGENT_REQUIRE_PREINSTALL=1"}
	p.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	rig.Must(0, p.process.Start())
	awaitHealthy(p.b, "http://"+p.address+"/v1/health")
	return p
}

// stop kills the peer. Its stubs exit when their input ends.
func (p *peer) stop() {
	if p.process != nil {
		_ = p.process.Process.Kill()
		_ = p.process.Wait()
		p.process = nil
	}
}

func awaitHealthy(b *testing.B, url string) {
	probe := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: rig.Patience}
	for deadline := time.Now().Add(rig.Patience); time.Now().Before(deadline); time.Sleep(500 * time.Microsecond) {
		if response, err := probe.Get(url); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return
		}
	}
	b.Fatalf("%s never answered", url)
}

// peerSession is one stub behind the peer, and what it sends.
type peerSession struct {
	*peer
	url    string
	events *bufio.Reader
	lastID int
}

func (p *peer) open(name string) *peerSession {
	s := &peerSession{peer: p, url: "http://" + p.address + "/v1/acp/" + name}
	s.post(s.url+"?agent=mock", s.request("initialize", `{"protocolVersion":1}`))
	s.post(s.url, s.request("session/new", `{"cwd":"/","mcpServers":[{}]}`))
	request := rig.Must(http.NewRequestWithContext(p.b.Context(), http.MethodGet, s.url, nil))
	request.Header.Set("Accept", "text/event-stream")
	s.events = bufio.NewReaderSize(rig.Must(p.http.Do(request)).Body, 256<<10) //nolint:bodyclose // the context ends it
	return s
}

func (s *peerSession) request(method, params string) string {
	s.lastID++
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, s.lastID, method, params)
}

// post fails quietly once the peer has been stopped, which is how a prompt that is never answered ends.
func (s *peerSession) post(url, message string) {
	if response, err := s.http.Post(url, "application/json", strings.NewReader(message)); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
}

// prompt gives each message that the stub then sends to each, until that has had enough.
func (s *peerSession) prompt(script string, each func(message []byte) (more bool)) {
	go s.post(s.url, s.request("session/prompt", fmt.Sprintf(`{"prompt":[{"text":%q}]}`, script)))
	overdue := time.AfterFunc(rig.Patience, func() { _ = s.process.Process.Kill() })
	defer overdue.Stop()
	for {
		line := rig.Must(s.events.ReadSlice('\n'))
		if len(line) > len("data: ") && line[0] == 'd' && !each(line[len("data: "):]) {
			return
		}
	}
}
