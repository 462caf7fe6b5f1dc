package health

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime"
)

// maxNamed is how many of the workers that are not ready status names.
const maxNamed = 5

// Workers counts a daemon's, and names a few that are not ready.
func (p *Printer) Workers(workers []record.Worker) {
	if len(workers) == 0 {
		return
	}
	var others []string
	for _, w := range workers {
		if w.Status != record.Ready {
			others = append(others, w.Name+" is "+wording.WorkerStatus(w))
		}
	}
	parts := []string{fmt.Sprintf("%s, %d ready", phrase.Plural(len(workers), "worker"), len(workers)-len(others))}
	parts = append(parts, others[:min(len(others), maxNamed)]...)
	if len(others) > maxNamed {
		parts = append(parts, "'reeve worker ls' has the rest")
	}
	p.out.Block("", term.Plain, term.Line(strings.Join(parts, "; ")))
}

// OwnWorkerWords says whose worker this machine is.
func OwnWorkerWords(w *runtime.WorkerStatus) string {
	return fmt.Sprintf("this machine is worker %s of the daemon at %s", w.Name, w.Daemon)
}

// OwnWorker says how this machine's stands, and for nil says nothing.
func (p *Printer) OwnWorker(w *runtime.WorkerStatus) {
	if w == nil {
		return
	}
	how, advice := "connected", ""
	switch {
	case !w.Running && len(w.Sessions) > 0:
		how = "not running"
		advice = "'reeve worker run' takes its sessions up, and 'reeve shutdown' ends them."
	case !w.Running:
		how = "not running"
		advice = "'reeve worker run' starts it."
	case !w.Connected:
		how = "not connected"
		advice = "It keeps trying, and its log says why. 'reeve doctor' tries that address."
	}
	p.out.Block("", term.Plain, term.Line(OwnWorkerWords(w)+": "+how+", with "+phrase.Plural(len(w.Sessions), "session")))
	p.err.Hint(advice)
}
