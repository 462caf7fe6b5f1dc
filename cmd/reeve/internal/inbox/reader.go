package inbox

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/patch"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// maxShownPatch is how much of a diff the desk shows, in bytes.
const maxShownPatch = 1 << 20

// reader is an overlay that only scrolls.
type reader struct {
	desk  *desk
	title string
	write func(*term.Console)

	rows          []string
	files         []int // the rows at which those of a diff begin
	width, height int
	window        screen.Window
}

func (d *desk) readDiff() {
	if !d.hasThread() {
		return
	}
	thread := d.thread
	r := &reader{desk: d, title: "Changes of " + deskName(thread), write: func(console *term.Console) { console.Block(" ", term.Dim, "Reading…") }}
	d.overlay = r
	d.call(func(ctx context.Context) sequel {
		text, err := d.readStartOfPatch(ctx, thread.ID)
		return func() {
			r.width = 0
			r.write = func(console *term.Console) { writeDiff(console, thread, text, err) }
		}
	})
}

func (d *desk) readStartOfPatch(ctx context.Context, id string) (string, error) {
	body, err := d.daemon.Diff(ctx, id)
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, maxShownPatch+1))
	return string(text), err
}

func writeDiff(console *term.Console, thread record.Thread, text string, err error) {
	if err != nil {
		console.Block(" ", term.Red, term.Prose(err.Error()))
		return
	}
	console.Block(" ", term.Dim, term.Prose(patch.Note(thread, nil, text == "")))
	patch.Show(console, record.Cut(text, maxShownPatch))
	if len(text) > maxShownPatch {
		console.Block(" ", term.Yellow, fmt.Sprintf("That is only the first %d MiB: 'reeve diff %s' has all of it.", maxShownPatch>>20, thread.ID))
	}
}

func (r *reader) press(key tea.KeyPressMsg) {
	top := &r.window.Top
	switch name := key.String(); name {
	case "esc", "q", "?", "f1":
		r.desk.overlay = nil
	case "j":
		*top++
	case "k":
		*top--
	case "space":
		*top += screen.Scroll("pgdown", r.height)
	case "b":
		*top += screen.Scroll("pgup", r.height)
	case "g", "home":
		*top = 0
	case "G", "end":
		*top = math.MaxInt
	case "n", "p":
		*top = r.nearestFile(name == "n")
	default:
		*top += screen.Scroll(name, r.height)
	}
}

func (r *reader) nearestFile(isBelow bool) int {
	nearest := r.window.Top
	for _, row := range r.files {
		if isBelow && row > r.window.Top {
			return row
		} else if !isBelow && row < r.window.Top {
			nearest = row
		}
	}
	return nearest
}

func (r *reader) draw(height int) (block screen.Block) {
	d := r.desk
	if r.width != d.width {
		canvas := d.out.Canvas(d.width, 0)
		r.write(canvas.Console)
		r.width = d.width
		r.rows = canvas.Rows()
		r.files = nil
		for i, row := range r.rows {
			if strings.HasPrefix(ansi.Strip(row), "diff --git ") {
				r.files = append(r.files, i)
			}
		}
	}
	r.height = height - 1
	end := r.window.Clamp(len(r.rows), r.height)
	title := d.out.Paint(term.Bold, term.Fit(r.title, d.width/2))
	if place := r.window.Place(len(r.rows), r.height); place != "" {
		title += d.out.Paint(term.Dim, " · "+place)
	}
	block.Add(d.rule(title))
	block.Add(r.rows[r.window.Top:end]...)
	return block
}

func (r *reader) hints() []string {
	hints := []string{"Esc back", "j k scroll", "Space b page"}
	if len(r.files) > 1 {
		hints = append(hints, "n p next and previous file")
	}
	return hints
}
