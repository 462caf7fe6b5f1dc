//go:build live && linux

package operations

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

// kit holds the files that an operator is given.
const kit = "../../docs/operations"

// noGrace is the line of [limits] with which agents end with their daemon.
const noGrace = `detach_grace = "0s"`

func TestMain(m *testing.M) {
	stub.Init()
	rig.Isolate(func() ([]string, error) {
		dir, err := findPrometheus()
		return []string{prometheusVariable + "=" + dir}, err
	})
	rig.Main(m)
}

func kitFile(name string) string { return string(rig.Must(os.ReadFile(filepath.Join(kit, name)))) }

var addresses atomic.Int32

// newAddress is below the ports that the kernel hands out, so nothing takes it while its daemon is down.
func newAddress() string { return "127.0.0.1:" + strconv.Itoa(10_000+int(addresses.Add(1))) }

// newDaemon is rig.New, with an address of its own and a finer profile of its heap.
func newDaemon(t *testing.T, limits ...string) *rig.Daemon {
	d := rig.New(t, limits...)
	d.URL = "http://" + newAddress()
	d.Env = append(d.Env, "GODEBUG=memprofilerate="+strconv.Itoa(sampleBytes))
	return d
}

// expectSoundStore is for a daemon that has stopped.
func expectSoundStore(d *rig.Daemon) {
	d.T.Helper()
	if out, err := d.Command("check").CombinedOutput(); err != nil {
		d.T.Errorf("reeve check: %v\n%s", err, out)
	}
}

// oneShot leaves no connection open.
var oneShot = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: rig.Patience}

// matches returns what a pattern's group captures in a text, sorted, once each.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}
