//go:build linux || darwin

package checkpoint

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

// A shim reaps every child that it has, and so cannot wait for git. It has this program started again to do that.

const (
	helperName = "agent-checkpoint"
	// timeout bounds one checkpoint, for which a prompt may be waiting.
	timeout = 30 * time.Second
)

func init() {
	if len(os.Args) == 0 || os.Args[0] != helperName {
		return
	}
	var order Order
	if gob.NewDecoder(os.Stdin).Decode(&order) != nil || gob.NewEncoder(os.Stdout).Encode(order.take()) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// Take carries out an order for a shim.
func (o Order) Take() (taken provider.Checkpointed) {
	var order bytes.Buffer
	encodeErr := gob.NewEncoder(&order).Encode(o)
	cmd := &exec.Cmd{Path: process.Self, Args: []string{helperName}, Stdin: &order, SysProcAttr: &syscall.SysProcAttr{Setpgid: true}}
	result, pipeErr := cmd.StdoutPipe()
	if err := errors.Join(encodeErr, pipeErr); err != nil {
		return failed(err)
	}
	if err := cmd.Start(); err != nil {
		return failed(err)
	}
	overdue := time.AfterFunc(timeout, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) })
	err := gob.NewDecoder(result).Decode(&taken)
	inTime := overdue.Stop()
	_ = cmd.Wait() // the shim may have had its status
	switch {
	case err == nil:
		return taken
	case !inTime:
		return failed(fmt.Errorf("git took over %s", timeout))
	}
	return failed(errors.New("it was cut short"))
}
