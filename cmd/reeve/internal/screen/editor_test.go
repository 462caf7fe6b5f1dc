package screen

import (
	"errors"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestEditorKeys(t *testing.T) {
	ctrl := func(letter rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl} }
	left, erase, up := tea.KeyPressMsg{Code: tea.KeyLeft}, tea.KeyPressMsg{Code: tea.KeyBackspace}, tea.KeyPressMsg{Code: tea.KeyUp}
	for _, c := range []struct {
		text string
		keys []tea.KeyPressMsg
		want string // with the cursor as |
	}{
		{"a👩\u200d💻e\u0301", []tea.KeyPressMsg{left, erase}, "a|e\u0301"},
		{"one two  ", []tea.KeyPressMsg{ctrl('w'), ctrl('a'), ctrl('y')}, "two  |one "},
		{"one\r\ntwo\rthree", []tea.KeyPressMsg{up, ctrl('a'), ctrl('k')}, "one\n|\nthree"},
		{"all of it", []tea.KeyPressMsg{ctrl('u'), ctrl('u'), ctrl('y'), ctrl('j')}, "all of it\n|"},
		{"", []tea.KeyPressMsg{erase, left, up, ctrl('d'), ctrl('w'), {Code: tea.KeyDown}, {Code: tea.KeyF5}}, "|"},
	} {
		var e Editor
		err := e.Insert(c.text)
		for _, key := range c.keys {
			err = errors.Join(err, e.Press(key))
		}
		if got := e.before + "|" + e.after; got != c.want || err != nil {
			t.Errorf("%q became %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

func TestEditorTakesAllOfAPasteOrNone(t *testing.T) {
	var e Editor
	e.Set("kept")
	if err := e.Insert(strings.Repeat("x", MaxText)); !errors.Is(err, ErrFull) || e.Text() != "kept" {
		t.Errorf("it has %d bytes, and said %v", len(e.Text()), err)
	}
}

func TestEditorDrawsTheRowsAroundItsCursorSafely(t *testing.T) {
	var e Editor
	e.Set("first\n日本語日本語\n\x1b[2J")
	block := e.Draw("> ", 12, 3)
	if want := []string{"> 日本語日", "  本語", `  \x1b[2J`}; !slices.Equal(block.Rows, want) || *block.Cursor != (tea.Position{X: 9, Y: 2}) {
		t.Errorf("got %q with the cursor at %v", block.Rows, block.Cursor)
	}
}
