package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// The fields of a threadForm, in their order.
const (
	promptField = iota
	directoryField
	providerField
	modeField
	nameField
	worktreeField
	formFields
)

// threadForm is the overlay that starts a thread. All but the prompt and the name are kept for the next.
type threadForm struct {
	desk                    *desk
	at                      int
	prompt, directory, name screen.Editor
	providers               []record.Provider // those that are installed
	provider                string
	mode                    record.Mode
	hasWorktree             bool
	isSent                  bool
	retry                   retryKey[string]
}

func newThreadForm(d *desk, providers []record.Provider) *threadForm {
	here, _ := os.Getwd() // with none, the field is to be filled in
	f := &threadForm{desk: d}
	f.directory.Set(homeRelative(here))
	f.offer(providers)
	return f
}

// openForm asks for the providers again, since one may have been installed meanwhile.
func (d *desk) openForm() {
	f := d.form
	d.overlay = f
	d.call(func(ctx context.Context) sequel {
		providers, err := d.daemon.Providers(ctx)
		return func() {
			if err != nil {
				d.warn(err.Error())
			} else {
				f.offer(providers)
			}
		}
	})
}

func (f *threadForm) offer(providers []record.Provider) {
	f.providers = slices.DeleteFunc(providers, func(p record.Provider) bool { return !p.Available })
	if f.provider == "" && len(f.providers) > 0 {
		first := f.providers[max(slices.IndexFunc(f.providers, func(p record.Provider) bool { return p.Default }), 0)]
		f.provider = first.Name
		f.mode = cmp.Or(f.mode, first.Mode, record.ModeAsk)
	}
}

// line is nil on a field that is chosen, and not typed.
func (f *threadForm) line() *screen.Editor {
	return map[int]*screen.Editor{promptField: &f.prompt, directoryField: &f.directory, nameField: &f.name}[f.at]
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
		f.at = (f.at + 1) % formFields
	case name == "shift+tab", name == "up" && !isTall:
		f.at = (f.at + formFields - 1) % formFields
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

// turn chooses a neighbour. Another provider can narrow the mode, and never widens it.
func (f *threadForm) turn(by int) {
	switch {
	case f.at == worktreeField:
		f.hasWorktree = !f.hasWorktree
	case f.at == modeField:
		modes := record.Modes()
		f.mode = modes[min(max(slices.Index(modes, f.mode)+by, 0), len(modes)-1)]
	case len(f.providers) > 0:
		at := slices.IndexFunc(f.providers, func(p record.Provider) bool { return p.Name == f.provider })
		next := f.providers[(max(at, 0)+by+len(f.providers))%len(f.providers)]
		f.provider = next.Name
		if next.Mode != "" && next.Mode.Narrower(f.mode) {
			f.mode = next.Mode
		}
	}
}

func (f *threadForm) command() (create record.CreateThread, err error) {
	create = record.CreateThread{
		Cwd: strings.TrimSpace(f.directory.Text()), Provider: f.provider, Mode: f.mode,
		Name: strings.TrimSpace(f.name.Text()), Title: record.TitleFrom(f.prompt.Text()),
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
	case !strings.HasPrefix(create.Cwd, "~"): // which is the daemon's to expand
		create.Cwd, err = filepath.Abs(create.Cwd)
	}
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
	for field, heading := range []string{"Prompt", "Directory", "Provider", "Mode", "Name", "Worktree"} {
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
	case field == providerField:
		choice = term.Line(f.provider)
		meaning = ""
	case field == modeField:
		choice = string(f.mode)
		meaning = modeWords[f.mode]
	case f.hasWorktree:
		choice = "yes"
		meaning = "it works on a new branch, in a folder of its own"
	}
	return screen.Block{Rows: []string{screen.Spread(label+"‹ "+choice+" ›  "+d.out.Paint(term.Dim, meaning), "", d.width)}}
}

func (f *threadForm) hints() []string {
	if f.line() == nil {
		return []string{"Enter start", "Tab next field", "←→ choose", "Esc back"}
	}
	return []string{"Enter start", "Tab next field", "Esc back", "Ctrl-J new line"}
}
