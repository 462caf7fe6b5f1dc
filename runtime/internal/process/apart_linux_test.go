package process

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"
)

// A process can contain only one provider. So a test that needs two, or kills a shim, starts this program again as one.

const specVariable = "CONTAIN_THIS"

type printer struct{ process chan *Process }

func (printer) Started(pid int) { fmt.Println(pid) }
func (printer) Exited(string)   {}
func (printer) Exceeded(string) {}
func (printer) Gone()           { os.Exit(0) }

func (p printer) Read(lines [][]byte) {
	for _, line := range lines {
		fmt.Printf("%s\n", line)
	}
	started := <-p.process
	started.Credit()
	p.process <- started
}

func beAShimIfAsked() {
	var spec Spec
	if json.Unmarshal([]byte(os.Getenv(specVariable)), &spec) != nil {
		return
	}
	if Getenv(spec.Env, trackVariable) != "" {
		followDescendants = func(mark string) (descendants, error) { return track(mark, constantForks{}) }
	}
	ended, out := make(chan os.Signal, 1), printer{make(chan *Process, 1)}
	signal.Notify(ended, syscall.SIGTERM)
	p, err := Start(spec, out)
	if err != nil {
		panic(err)
	}
	out.process <- p
	p.Credit()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		ended <- nil
	}()
	<-ended
	p.Close()
	select {}
}

// apart is a provider under such a shim. Its first line is its pid.
type apart struct {
	t        *testing.T
	shim     *exec.Cmd
	mark     string
	input    io.Closer
	lines    *bufio.Scanner
	provider int
}

func startApart(t *testing.T, spec Spec) *apart {
	encoded, _ := json.Marshal(spec)
	a := &apart{t: t, shim: exec.Command(Self), mark: spec.Mark}
	a.shim.Env = []string{specVariable + "=" + string(encoded), ShimMark(spec.Mark), "GORACE=atexit_sleep_ms=0"}
	a.shim.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	a.input, _ = a.shim.StdinPipe()
	output, _ := a.shim.StdoutPipe()
	a.lines = bufio.NewScanner(output)
	if err := a.shim.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = a.sweep()
		_ = a.shim.Wait()
	})
	a.provider = a.nextPID()
	return a
}

func (a *apart) nextLine() string {
	a.lines.Scan()
	return a.lines.Text()
}

func (a *apart) nextPID() int {
	pid, err := strconv.Atoi(a.nextLine())
	if err != nil {
		a.t.Fatal(err)
	}
	return pid
}

func (a *apart) awaitExit() {
	for a.lines.Scan() {
	}
}

// sweep has no patience.
func (a *apart) sweep() error {
	now := make(chan struct{})
	close(now)
	return Sweep(context.Background(), a.mark, now)
}
