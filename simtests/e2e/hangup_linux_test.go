package e2e

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// hangUp sends SIGHUP to a command with --json once its agent asks, and returns the run of its summary.
func hangUp(t *testing.T, cmd *exec.Cmd) record.Header {
	var stdout strings.Builder
	cmd.Stdout = &stdout
	progress := bufio.NewScanner(rig.Must(cmd.StderrPipe()))
	rig.Must(0, cmd.Start())
	for progress.Scan() {
		if strings.Contains(progress.Text(), "reeve deny req_") {
			rig.Must(0, cmd.Process.Signal(syscall.SIGHUP))
		}
	}
	ended := cmd.Wait()
	var summary struct {
		record.Header
		ExitStatus int `json:"exit_status"`
		Problem    record.Problem
	}
	err := json.Unmarshal([]byte(stdout.String()), &summary)
	if err != nil || summary.ExitStatus != 129 || cmd.ProcessState.ExitCode() != 129 || summary.Problem.Code != "interrupted" {
		t.Fatalf("it printed %q, and ended with %v", &stdout, ended)
	}
	return summary.Header
}

func TestAHangUpIsSummedUpAndStopsNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	run := hangUp(t, d.Command("run", "--json", "ask first"))
	rig.Must(d.Answer(d.Context(), d.Asked(run.Thread).ID, record.Verdict{Decision: record.Allow}))
	if last := rig.Must(d.Wait(d.Context(), run.ID)).Head(); run.Status != record.Running || last.Status != record.Completed {
		t.Errorf("the summary has it %s, and it is then %s", run.Status, last.Status)
	}
}

func TestAHangUpStopsTheWorkOfRunsOwnDaemon(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	if run := hangUp(t, d.Command("run", "--json", "ask first")); run.Status != record.Interrupted {
		t.Errorf("the summary has it %s", run.Status)
	}
}
