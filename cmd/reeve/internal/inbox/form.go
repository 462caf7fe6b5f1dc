package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// The fields of a threadForm, in their order.
const (
	promptField = iota
	directoryField
	workerField
	labelsField
	providerField
	modeField
	nameField
	worktreeField
	formFields
)

// threadForm is the overlay that starts a thread. All but the prompt and the name are kept for the next.
type threadForm struct {
	desk                            *desk
	at                              int
	prompt, directory, labels, name screen.Editor
	workers                         []record.Worker
	worker                          string            // a name, auto or local
	providers                       []record.Provider // those that are installed there
	provider                        string
	mode                            record.Mode
	hasWorktree                     bool
	isSent                          bool
	retry                           retryKey[string]
}

func newThreadForm(d *desk, providers []record.Provider) *threadForm {
	here, _ := os.Getwd() // with none, the field is to be filled in
	f := &threadForm{desk: d, worker: record.LocalWorker}
	f.directory.Set(phrase.Path(here))
	f.offer(providers)
	return f
}

// openForm asks again what there is, since a worker may have been added or a provider installed.
func (d *desk) openForm() {
	f := d.form
	d.overlay = f
	f.fetchProviders()
	d.call(func(ctx context.Context) sequel {
		workers, err := d.daemon.Workers(ctx)
		return func() {
			if err != nil {
				d.warn(err.Error())
			} else {
				f.workers = workers
			}
		}
	})
}

func (f *threadForm) fetchProviders() {
	d, worker := f.desk, f.worker
	d.call(func(ctx context.Context) sequel {
		providers, err := placement.Providers(ctx, d.daemon, placement.Machine(record.Placement{Worker: worker}, ""))
		return func() {
			switch {
			case worker != f.worker: // another has been chosen since
			case err != nil:
				d.warn(err.Error())
			default:
				f.offer(providers)
			}
		}
	})
}

// has is false for the fields of workers, where there are none.
func (f *threadForm) has(field int) bool {
	return field != workerField && field != labelsField || len(f.workers) > 0 || f.worker != record.LocalWorker
}

func (f *threadForm) move(by int) {
	f.at = (f.at + by + formFields) % formFields
	if !f.has(f.at) {
		f.move(by)
	}
}

func (f *threadForm) offer(providers []record.Provider) {
	f.providers = slices.DeleteFunc(providers, func(p record.Provider) bool { return !p.Available })
	if len(f.providers) == 0 || slices.ContainsFunc(f.providers, func(p record.Provider) bool { return p.Name == f.provider }) {
		return
	}
	first := f.providers[max(slices.IndexFunc(f.providers, func(p record.Provider) bool { return p.Default }), 0)]
	f.mode = cmp.Or(f.mode, first.Mode, record.ModeAsk)
	f.choose(first)
}

// choose can narrow the mode, and never widens it.
func (f *threadForm) choose(provider record.Provider) {
	f.provider = provider.Name
	if provider.Mode != "" && provider.Mode.Narrower(f.mode) {
		f.mode = provider.Mode
	}
}

// line is nil on a field that is chosen, and not typed.
func (f *threadForm) line() *screen.Editor {
	return map[int]*screen.Editor{promptField: &f.prompt, directoryField: &f.directory, labelsField: &f.labels, nameField: &f.name}[f.at]
}

func (f *threadForm) press(key tea.KeyPressMsg) {
	name, line := key.String(), f.line()
	isTall := line != nil && strings.Contains(line.Text(), "\n")
	switch {
	case name == "esc":
		f.desk.overlay = nil
	case name == "enter":
		f.submit()
	case name == "tab", name == "down" && !isTall:
		f.move(1)
	case name == "shift+tab", name == "up" && !isTall:
		f.move(-1)
	case line != nil:
		f.desk.edit(line, key)
	case name == "right", name == "space":
		f.turn(1)
	case name == "left":
		f.turn(-1)
	default:
		f.desk.warn("← and → choose here.")
	}
}

// turn chooses a neighbour.
func (f *threadForm) turn(by int) {
	switch {
	case f.at == worktreeField:
		f.hasWorktree = !f.hasWorktree
	case f.at == workerField:
		f.turnWorker(by)
	case f.at == modeField:
		modes := record.Modes()
		f.mode = modes[min(max(slices.Index(modes, f.mode)+by, 0), len(modes)-1)]
	case len(f.providers) > 0:
		at := slices.IndexFunc(f.providers, func(p record.Provider) bool { return p.Name == f.provider })
		f.choose(f.providers[(max(at, 0)+by+len(f.providers))%len(f.providers)])
	}
}

// turnWorker asks for a worktree as it leaves the daemon's machine, since the directory is one of that.
func (f *threadForm) turnWorker(by int) {
	names := []string{record.LocalWorker, record.AutoWorker}
	for _, w := range f.workers {
		names = append(names, w.Name)
	}
	f.hasWorktree = f.hasWorktree || f.worker == record.LocalWorker
	f.worker = names[(max(slices.Index(names, f.worker), 0)+by+len(names))%len(names)]
	f.fetchProviders()
}

func (f *threadForm) workerWords() string {
	at := slices.IndexFunc(f.workers, func(w record.Worker) bool { return w.Name == f.worker })
	switch {
	case f.worker == record.LocalWorker:
		return "the daemon's machine"
	case f.worker == record.AutoWorker:
		return "the least loaded that has the provider and the labels"
	case at < 0:
		return "removed"
	}
	w := f.workers[at]
	return term.Line(phrase.Dotted(wording.WorkerStatus(w), fmt.Sprintf("%d of %d sessions", w.Sessions, w.Slots), phrase.List(w.Labels)))
}

func (f *threadForm) command() (create record.CreateThread, err error) {
	create = record.CreateThread{
		Cwd: strings.TrimSpace(f.directory.Text()), Provider: f.provider, Mode: f.mode,
		Name: strings.TrimSpace(f.name.Text()), Title: record.TitleFrom(f.prompt.Text()),
		Placement: record.Placement{Worker: f.worker, Labels: placement.LabelsIn(f.labels.Text())},
	}
	if f.hasWorktree {
		create.Isolation = record.IsolationWorktree
	}
	switch {
	case strings.TrimSpace(f.prompt.Text()) == "":
		f.at = promptField
		return create, errors.New("the prompt is empty")
	case create.Cwd == "":
		f.at = directoryField
		return create, errors.New("the directory is empty")
	case f.provider == "":
		return create, errors.New("there is no provider to choose: 'reeve providers' lists them")
	case f.worker == record.LocalWorker && len(create.Labels) > 0:
		f.at = workerField
		return create, errors.New("only a worker has labels: choose auto, or clear them")
	}
	create.Cwd, err = placement.Directory(create)
	return create, cmp.Or(err, record.CheckText("prompt", f.prompt.Text()))
}

func (f *threadForm) submit() {
	d, prompt := f.desk, f.prompt.Text()
	if f.isSent || !d.isLive() {
		return
	}
	create, err := f.command()
	if err != nil {
		d.warn(err.Error())
		return
	}
	f.isSent = true
	key := f.retry.of(fmt.Sprint(create))
	d.call(func(ctx context.Context) sequel {
		thread, err := d.daemon.CreateThread(ctx, create, key)
		return func() {
			f.isSent = false
			f.retry.finish(err)
			if err != nil {
				d.warn(err.Error())
			} else {
				f.finish(thread, prompt)
			}
		}
	})
}

// finish hands the prompt to the new thread's draft, which keeps it if it is refused.
func (f *threadForm) finish(thread record.Thread, prompt string) {
	d := f.desk
	f.prompt.Set(strings.TrimPrefix(f.prompt.Text(), prompt))
	f.name.Set("")
	f.at = promptField
	d.draftOf(thread.ID).Set(prompt)
	d.deliverDraft(thread, false)
	if d.overlay == overlay(f) {
		d.overlay = nil
		d.list.filter.Set("")
		d.list.applyFilter()
		d.list.awaited = thread.ID
	}
}

func (f *threadForm) draw(height int) screen.Block {
	d := f.desk
	var fields screen.Block
	at := 0 // the row that has to be seen
	for field, heading := range []string{"Prompt", "Directory", "Worker", "Labels", "Provider", "Mode", "Name", "Worktree"} {
		if !f.has(field) {
			continue
		}
		label := "   " + d.out.Paint(term.Dim, fmt.Sprintf("%-11s", heading))
		if field == f.at {
			label = " " + d.out.Paint(term.Cyan, fmt.Sprintf("▸ %-11s", heading))
			at = len(fields.Rows)
		}
		block := f.drawField(field, label, max(height-formFields-1, 1))
		if field != f.at {
			block.Cursor = nil
		}
		fields.Join(block)
	}
	if fields.Cursor != nil {
		at = fields.Cursor.Y
	}
	var window screen.Window
	window.Reveal(at, height-1)
	end := window.Clamp(len(fields.Rows), height-1)
	fields.Rows = fields.Rows[window.Top:end]
	if fields.Cursor != nil {
		fields.Cursor.Y -= window.Top
	}
	title := "A new thread"
	if f.isSent {
		title = "Starting a new thread…"
	}
	whole := screen.Block{Rows: []string{d.rule(d.out.Paint(term.Bold, title))}}
	whole.Join(fields)
	return whole
}

var modeWords = map[record.Mode]string{
	record.ModeReadOnly: "it only reads",
	record.ModeAsk:      "you are asked about everything",
	record.ModeEdits:    "it changes files in its directory unasked",
	record.ModeAuto:     "it runs commands and changes files, in a sandbox",
	record.ModeFull:     "it does anything, with no guard",
}

func (f *threadForm) drawField(field int, label string, promptRows int) screen.Block {
	d := f.desk
	choice, meaning := "no", "it works in the directory as it is"
	switch {
	case field == promptField:
		return f.prompt.Draw(label, d.width, promptRows)
	case field == directoryField:
		return f.directory.Draw(label, d.width, 1)
	case field == nameField:
		return f.name.Draw(label, d.width, 1)
	case field == labelsField:
		return f.labels.Draw(label, d.width, 1)
	case field == workerField:
		choice = term.Line(f.worker)
		meaning = f.workerWords()
	case field == providerField:
		choice = term.Line(f.provider)
		meaning = ""
	case field == modeField:
		choice = string(f.mode)
		meaning = modeWords[f.mode]
	case f.hasWorktree:
		choice = "yes"
		meaning = "it works on a new branch, in a folder of its own"
	case f.worker != record.LocalWorker:
		meaning = "the directory is one on the worker"
	}
	return screen.Block{Rows: []string{screen.Spread(label+"‹ "+choice+" ›  "+d.out.Paint(term.Dim, meaning), "", d.width)}}
}

func (f *threadForm) hints() []string {
	if f.line() == nil {
		return []string{"Enter start", "Tab next field", "←→ choose", "Esc back"}
	}
	return []string{"Enter start", "Tab next field", "Esc back", "Ctrl-J new line"}
}
