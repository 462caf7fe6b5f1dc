package inbox

import (
	"fmt"
	"math"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
)

// This file gives each key to whatever is to take it.

func (d *desk) press(key tea.KeyPressMsg) {
	name := key.String()
	if d.focus != onList || !d.typing.IsUp() || name == "esc" {
		d.warning = ""
	}
	line := d.line()
	switch {
	case name == "ctrl+c", name == "ctrl+d" && (line == nil || line.IsEmpty()):
		d.issue(tea.Quit)
	case name == "ctrl+z":
		d.issue(tea.Suspend)
	case name == "ctrl+l":
		d.issue(tea.ClearScreen)
	case d.isTooSmall():
		d.pressUnseen(key)
	case d.overlay != nil:
		d.overlay.press(key)
	case d.confirming != nil:
		d.pressConfirmation(key)
	case d.focus == onList:
		d.pressList(key)
	case d.focus == onFilter:
		d.pressFilter(key)
	case d.pressBesideLine(name, line):
	case d.focus == onAnswer:
		d.pressAnswer(key)
	default:
		d.pressDraft(key)
	}
}

// line is the one that is being typed on, if there is one.
func (d *desk) line() *screen.Editor {
	switch {
	case d.overlay == overlay(d.form):
		return d.form.line()
	case d.overlay != nil:
		return nil
	case d.focus == onFilter:
		return &d.list.filter
	case d.focus == onDraft:
		return &d.draft().Editor
	case d.focus == onAnswer:
		return d.card.line()
	}
	return nil
}

// pressUnseen keeps text, and does nothing else, while nothing can be shown.
func (d *desk) pressUnseen(key tea.KeyPressMsg) {
	if line := d.line(); line != nil {
		d.edit(line, key)
	} else if key.String() == "q" {
		d.issue(tea.Quit)
	}
}

func (d *desk) edit(line *screen.Editor, key tea.KeyPressMsg) {
	if err := line.Press(key); err != nil {
		d.warn(err.Error())
	}
}

// paste is never a key. Where there is no line, it begins a prompt.
func (d *desk) paste(text string) {
	d.warning = ""
	d.confirming = nil
	if d.line() == nil && d.overlay == nil && d.thread.ID != "" {
		d.focus = onDraft
	}
	line := d.line()
	if line == nil {
		d.warn("There is nowhere to paste that.")
		return
	}
	if err := line.Insert(text); err != nil {
		d.warn(err.Error())
	}
	if d.focus == onFilter {
		d.refilter()
	}
}

// refuseKey also turns the letters off, since more may be on their way that were meant to follow it.
func (d *desk) refuseKey(why string) {
	d.warn(why)
	if d.focus == onList {
		d.typing.Raise(typingPause)
	}
}

func (d *desk) pressList(key tea.KeyPressMsg) {
	name := key.String()
	isText := key.Text != "" || name == "enter" || name == "tab"
	if isText && d.typing.Blocks() {
		return
	}
	if isText && !d.wasLive {
		d.refuseKey("What was typed before the threads were shown has done nothing.")
		return
	}
	switch name {
	case "j", "down":
		d.move(d.position() + 1)
	case "k", "up":
		d.move(d.position() - 1)
	case "g", "home":
		d.move(0)
	case "G", "end":
		d.move(math.MaxInt)
	case "tab":
		d.moveToRequest()
	case "space", "pgdown":
		d.scroll(screen.Scroll("pgdown", d.pane.height))
	case "b", "pgup":
		d.scroll(screen.Scroll("pgup", d.pane.height))
	case "J":
		d.scroll(1)
	case "K":
		d.scroll(-1)
	case "y", "s", "a", "n", "1", "2", "3", "4", "5", "6", "7", "8", "9":
		d.beginAnswer(name)
	case "enter", "m":
		d.beginDraft(name == "enter")
	case "d":
		d.readDiff()
	case "x":
		d.askToStop()
	case "r":
		d.askToResume()
	case "e":
		d.askToArchive()
	case "c":
		d.openForm()
	case "/":
		d.focus = onFilter
	case "?":
		d.readKeys()
	case "q":
		d.issue(tea.Quit)
	case "esc":
		d.pressEscape()
	default:
		d.refuseKey(fmt.Sprintf("%q is not a key here. Letters are off until you pause, or press Esc.", name))
	}
}

func (d *desk) pressEscape() {
	switch {
	case d.typing.IsUp():
		d.typing.Lower()
	case d.pane.isBack:
		d.pane.isBack = false
	default:
		d.list.filter.Set("")
		d.list.applyFilter()
	}
}

func (d *desk) moveToRequest() {
	if len(d.pending) == 0 {
		d.warn("Nothing is waiting for you.")
		return
	}
	d.choose(d.pending[(indexOfRequest(d.pending, d.selected)+1)%len(d.pending)].ID)
}

func (d *desk) beginDraft(fillsScreen bool) {
	switch {
	case !d.hasThread():
	case fillsScreen:
		d.open()
	default:
		d.focus = onDraft
	}
}

// open lets the thread fill the screen.
func (d *desk) open() {
	d.isOpen = true
	d.focus = onDraft
	if d.card != nil {
		d.card.wasOffered = false
	}
}

// close goes back to the list, if there is one.
func (d *desk) close() {
	if d.list == nil {
		d.pane.isBack = false
		return
	}
	d.isOpen = false
	d.focus = onList
	if d.card != nil && record.KindOf(d.selected) == record.KindRequest {
		d.selected = d.card.request.ID // Ctrl-N may have shown another
	}
}

func (d *desk) pressFilter(key tea.KeyPressMsg) {
	switch key.String() {
	case "enter", "down", "up":
		d.focus = onList
	case "esc":
		d.focus = onList
		d.list.filter.Set("")
		d.list.applyFilter()
	default:
		d.edit(&d.list.filter, key)
		d.refilter()
	}
}

func (d *desk) refilter() {
	d.list.applyFilter()
	if len(d.list.rows) > 0 {
		d.choose(d.list.rows[0].ID)
	}
}

// pressBesideLine takes the keys that work while a prompt or an answer is being typed.
func (d *desk) pressBesideLine(name string, line *screen.Editor) (isTaken bool) {
	switch {
	case name == "pgup", name == "pgdown", (name == "up" || name == "down") && !strings.Contains(line.Text(), "\n"):
		d.scroll(screen.Scroll(name, d.pane.height))
	case name == "f1", name == "?" && line.IsEmpty():
		d.readKeys()
	case name == "ctrl+x":
		d.askToStop()
	case name == "ctrl+r":
		d.askToResume()
	case name == "ctrl+g":
		d.readDiff()
	case name == "ctrl+n":
		d.nextCard()
	default:
		return false
	}
	return true
}
