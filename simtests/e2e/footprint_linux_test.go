package e2e

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// onlyShim returns the pid of a daemon's one shim.
func onlyShim(d *rig.Daemon) int {
	for pid := range d.Processes() {
		if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); program == rig.Binary {
			return pid
		}
	}
	d.T.Fatal("there is no shim")
	return 0
}

// statusKiB reads a size from a process's status, such as its VmHWM.
func statusKiB(pid int, field string) (kib int) {
	_, rest, _ := strings.Cut(string(rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), "\n"+field+":")
	rig.Must(fmt.Sscan(rest, &kib))
	return kib
}

func TestALongLineTakesItsShimAtMostThreeTimesItsLength(t *testing.T) {
	skipIfLight(t)
	const size = 32 * mebibyte
	d := rig.Start(t)
	thread := d.Thread()
	d.Finish(thread, "say hello")
	shim := onlyShim(d)
	resting := statusKiB(shim, "VmHWM")
	if run := d.Finish(thread, fmt.Sprint("log ", size)); run.Status != record.Completed {
		t.Fatalf("the run is %+v", run)
	}
	times := float64(statusKiB(shim, "VmHWM")-resting) / (size >> 10)
	t.Logf("its peak grew by %.1f times the text", times)
	if times < 1 || times > 3 {
		t.Error("that should be from 1 to 3")
	}
}

// Go decides which packages start before the shim's, so one new import or package variable can add to every session.
func TestLittleIsInitializedBeforeAShimTakesOver(t *testing.T) {
	skipIfLight(t)
	const limit = 1200 << 10
	version := rig.New(t).Command("version")
	version.Env = append(version.Env, "GODEBUG=inittrace=1")
	before, _, found := bytes.Cut(rig.Must(version.CombinedOutput()), []byte("/shimhost @"))
	allocated := 0
	for _, match := range regexp.MustCompile(`(\d+) bytes`).FindAllSubmatch(before, -1) {
		allocated += rig.Must(strconv.Atoi(string(match[1])))
	}
	t.Logf("the packages before it allocate %d KiB", allocated>>10)
	if !found || allocated == 0 || allocated > limit || bytes.Contains(before, []byte("nats-server/v2/server @")) {
		t.Errorf("they may have %d KiB, and must not include the NATS server:\n%s", limit>>10, before)
	}
}

// The linker keeps every exported method once anything can call one by name, as text/template does.
func TestUnusedMethodsAreLeftOutOfTheProgram(t *testing.T) {
	rig.DependOnSources(t)
	program := rig.Must(os.ReadFile(rig.Binary))
	has := func(method string) bool { return bytes.Contains(program, []byte("cobra.(*Command)."+method+"\x00")) }
	if !has("AddCommand") || has("SetVersionTemplate") {
		t.Error("to see what keeps them, look for ReflectMethod in the output of: go build -ldflags=-dumpdep ./cmd/reeve")
	}
}

// What a start allocates stands for its time, and does not depend on the machine's speed.
func TestADaemonAllocatesLittleToStart(t *testing.T) {
	skipIfLight(t)
	d := rig.New(t)
	d.Env = append(d.Env, "GOMAXPROCS=2") // each further thread has buffers of its own
	d.Serve()
	allocated := d.Metric("go_memstats_alloc_bytes_total") / mebibyte
	t.Logf("it allocated %.1f MiB", allocated)
	if allocated > 6.5 {
		t.Error("that should be at most 6.5")
	}
}
