//go:build live && linux

package operations

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file lays out the workers' network. The daemon is in the suite's own namespace, and has no route to 10.0.0.2.
//
//	daemon 192.0.2.1 ─wire─ 192.0.2.2 worker
//	                 ─wire─ 192.0.2.3 worker
//	                 ─wire─ 192.0.2.4 router 10.0.0.1 ─veth─ 10.0.0.2 worker

const daemonsAddress = "192.0.2.1"

// natRules give a connection that has been forgotten a new port, and meet what comes for the old one with silence.
const natRules = `table ip router {
	chain out { type nat hook postrouting priority srcnat; oifname "uplink" masquerade random; }
	chain through { type filter hook forward priority filter; iifname "uplink" ct state != established drop; }
	chain own { type filter hook input priority filter; policy drop; }
}`

// namespace is a network of its own, named by a process that is in it. 'ip netns' would leave a file in the host's /run.
type namespace struct {
	t   *testing.T
	pid string
}

func ownNamespace(t *testing.T) namespace { return namespace{t, "self"} }

func newNamespace(t *testing.T) namespace {
	holder := exec.Command("cat") // it ends with its input, and so with the test
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	input := rig.Must(holder.StdinPipe())
	rig.Must(0, holder.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = holder.Wait()
	})
	n := namespace{t, strconv.Itoa(holder.Process.Pid)}
	n.ip("link set lo up")
	return n
}

// entry is the words that put a command there.
func (n namespace) entry() []string {
	return []string{networkTool(n.t, "nsenter"), "--net=/proc/" + n.pid + "/ns/net"}
}

func (n namespace) command(tool string, args ...string) *exec.Cmd {
	entry := n.entry()
	return exec.Command(entry[0], append([]string{entry[1], networkTool(n.t, tool)}, args...)...)
}

func (n namespace) run(input, tool string, args ...string) string {
	n.t.Helper()
	cmd := n.command(tool, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		n.t.Fatalf("%s: %v\n%s\n%s", cmd, err, input, out)
	}
	return string(out)
}

func (n namespace) ip(lines ...string) { n.run(strings.Join(lines, "\n"), "ip", "-batch", "-") }

// networkTool also looks where only root's PATH does.
func networkTool(t *testing.T, name string) string {
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Fatalf("this test needs %s (on Debian: apt install iproute2 nftables conntrack)", name)
	return ""
}

// connect joins it to the daemon's, as 192.0.2.host.
func (n namespace) connect(host int) *wire {
	near, address := fmt.Sprint("wire", host), fmt.Sprint("192.0.2.", host)
	w := newWire(n.t, near, "uplink")
	ownNamespace(n.t).ip("link set uplink netns "+n.pid, "address add "+daemonsAddress+" peer "+address+" dev "+near, "link set "+near+" up")
	n.ip("address add "+address+" peer "+daemonsAddress+" dev uplink", "link set uplink up")
	return w
}

// hide makes it a router, and returns a namespace behind its NAT.
func (n namespace) hide() namespace {
	inside := newNamespace(n.t)
	n.ip("link add lan type veth peer name uplink netns "+inside.pid, "address add 10.0.0.1/24 dev lan", "link set lan up")
	inside.ip("address add 10.0.0.2/24 dev uplink", "link set uplink up", "route add default via 10.0.0.1")
	n.run("1", "tee", "/proc/sys/net/ipv4/ip_forward")
	n.run(natRules, "nft", "--file", "-")
	return inside
}

// forgetConnections is for a router, and returns how many were established.
func (n namespace) forgetConnections() int {
	established := strings.Count(n.run("", "conntrack", "--dump", "--src-nat"), "ESTABLISHED")
	n.run("", "conntrack", "--flush")
	return established
}
