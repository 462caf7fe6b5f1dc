//go:build live && linux

package operations

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

// This file writes the turns of the workers' soak.

// toStop begins a command that the person meets with a Stop.
const toStop = "stop"

// refusedForNow is a tool's reply while a worker that it needs is away.
const refusedForNow = `"code":"unavailable"`

func (f *fleet) newTurn() (name string, _ *turn) {
	name, t := f.scripts.name("turn"), &turn{}
	t.add("say "+name, name)
	return name, t
}

func (f *fleet) keep(name string, t *turn) (script string) {
	f.scripts.mu.Lock()
	defer f.scripts.mu.Unlock()
	f.scripts.turns[name] = t
	return strings.Join(t.directives, "; ")
}

// fileOf returns what a turn appends its name to.
func fileOf(turn string) string { return turn + "txt" }

// working returns a turn that changes a file on a worker, and may delegate to the others.
func (f *fleet) working(r *remote, depth int) string {
	name, t := f.newTurn()
	t.add(fmt.Sprintf("sh echo %s >> %s", name, fileOf(name)), "")
	for range 1 + below(maxSteps) {
		switch dice := below(12); {
		case dice < 4:
			t.stream(oneOf("stream", "drip", "drip"), 1+below(maxChunks))
		case dice < 8:
			t.ask(f.scripts.name(string(oneOf(record.Allow, record.Deny))))
		case dice < 9 && r.gaps.Load() > 0: // the first fault waits until everyone is asked something
			t.add("until "+r.nextGap(), "")
			t.stream("drip", 1+below(maxChunks))
		case dice < 11 && depth < maxDepth:
			to := f.besides(r)
			script := f.working(to, depth+1)
			t.add(delegation(taskOn(to, script)), "")
			t.pattern += `\{.*("tsk_\w+"|` + refusedForNow + `).*\}\n`
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writers[name] = true
	if depth > 0 {
		f.delegated[name] = true
	}
	return f.keep(name, t)
}

// taskOn has a title that its parent says on being woken for it, as in turn.delegate.
func taskOn(r *remote, script string) record.Delegate {
	return record.Delegate{
		Title: "; say " + heard + nameIn(script) + ";", Task: script,
		Isolation: record.IsolationWorktree, Placement: record.Placement{Worker: r.Name},
	}
}

func (f *fleet) besides(r *remote) *remote {
	for {
		if other := oneOf(f.remotes...); other != r {
			return other
		}
	}
}

// endless returns a turn that only a Stop ends: in the middle of its output, or with a request open.
func (f *fleet) endless() string {
	name, chunks := f.scripts.name("turn"), 1+below(3*maxChunks)
	text := name
	for i := range chunks {
		text += stub.Chunk(i, chunkSize)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stops[name] = text
	return fmt.Sprintf("say %s; drip %d %d; %s", name, chunks, chunkSize, oneOf("hang", "ask "+f.scripts.name(toStop)))
}

// merging returns a turn that takes a child's work.
func (f *fleet) merging(task string) string {
	name, t := f.newTurn()
	t.add(fmt.Sprintf(`call merge_task {"task_id":%q}`, task), "")
	t.pattern += `\{.*\}\n`
	return f.keep(name, t)
}
