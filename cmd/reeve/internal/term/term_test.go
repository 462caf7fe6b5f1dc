package term

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestExactSpellsOutWhatCouldDisguiseACommand(t *testing.T) {
	for text, want := range map[string]string{
		"rm -rf /\x1b[2K\rls": `rm -rf /\x1b[2K\rls`,
		"a\u009b2Jb":          `a\u009b2Jb`,
		"ls \u202egnp.exe":    `ls \u202egnp.exe`,
		"a\u200bb\u00a0c":     `a\u200bb\u00a0c`,
		"a\u3164b\ufe0f":      `a\u3164b\ufe0f`,
		"tag\U000e0041":       `tag\U000e0041`,
		"del\x7f\b\a":         `del\x7f\b\a`,
		"bad\xffbyte":         "bad\ufffdbyte",
		"crlf\r\n":            "crlf\\r\n",
		"kept:\n\t'é' 日本語":    "kept:\n\t'é' 日本語",
	} {
		if got := Exact(text); got != want {
			t.Errorf("Exact(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestExactLineShowsWhereLinesEnd(t *testing.T) {
	if got := ExactLine("echo # a note\nrm\t-r\u2800x"); got != `echo # a note\nrm\t-r\u2800x` {
		t.Errorf("got %q", got)
	}
}

func TestProseKeepsWritingAndNeutralisesEscapes(t *testing.T) {
	const writing = "👩\u200d💻 ❤\ufe0f می\u200cخواهم a\u00a0b\u00ad\r\n"
	if got := Prose(writing + "\r\x1b]0;title\a\u202e"); got != writing+`\r\x1b]0;title\a\u202e` {
		t.Errorf("got %q", got)
	}
	if got := Line("one\n two\t\x1b[1m"); got != `one two \x1b[1m` {
		t.Errorf("Line gave %q", got)
	}
}

func TestJSONIsSafeAndMeansTheSame(t *testing.T) {
	const text = "\u009b2J \u202e \x7f \U000e0041 é"
	encoded, _ := json.Marshal(text)
	safe := JSON(string(encoded))
	var back string
	if err := json.Unmarshal([]byte(safe), &back); err != nil || back != text || Prose(safe) != safe {
		t.Errorf("%q decodes to %q, %v", safe, back, err)
	}
}

func TestFit(t *testing.T) {
	for text, want := range map[string]string{"abcde": "abcde", "abcdef": "abcd…", "日本語": "日本…", "a日本語": "a日…"} {
		if got := Fit(text, 5); got != want {
			t.Errorf("Fit(%q, 5) = %q, want %q", text, got, want)
		}
	}
}

func TestWrapKeepsEveryRowWithinItsRoom(t *testing.T) {
	for _, c := range []struct {
		line   string
		column int
		want   []string
	}{
		{"one two three", 0, []string{"one two ", "three"}},
		{"word", 8, []string{"", "word"}},
		{"ls" + strings.Repeat(" ", 12) + "fake", 0, []string{"ls        ", "    fake"}},
		{"日本語日本語", 1, []string{"日本語日", "本語"}},
		{"\ta\tb\tc", 0, []string{"    a   b", "   c"}},
	} {
		if got, _ := wrap(c.line, c.column, 10); !slices.Equal(got, c.want) {
			t.Errorf("wrap(%q, %d) = %q, want %q", c.line, c.column, got, c.want)
		}
	}
}

func TestTableAlignsWideTextAndHasNoColourOffATerminal(t *testing.T) {
	var out strings.Builder
	NewConsole(&out).Table([]string{"A", "B"}, [][]Cell{{{"日本", Red}, {"x\ny", Bold}}, {{"a", Plain}, {"\x1b", Plain}}})
	if want := "A     B\n日本  x y\na     \\x1b\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestACanvasFoldsWhatIsTooWideAndPaintsEachRow(t *testing.T) {
	canvas := (&Console{colour: true}).Canvas(12, 0)
	canvas.Linef("a %s", canvas.Paint(Red, "one two three"))
	canvas.Linef("%s", strings.Repeat("👍🏽", 4)) // which some terminals draw in 16 columns
	canvas.Print("\tend\r")
	const bar = "\x1b[2m┆ \x1b[0m"
	want := []string{"a \x1b[31mone two \x1b[0m", bar + "\x1b[31mthree\x1b[0m", "👍🏽👍🏽", bar + "👍🏽👍🏽", "    end"}
	if got := canvas.Rows(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACanvasKeepsItsLastRows(t *testing.T) {
	canvas := new(Console).Canvas(20, 2)
	canvas.Print("1\n2\n3\n4\n5\n")
	if got := canvas.Rows(); !slices.Equal(got, []string{"4", "5"}) || canvas.Dropped() != 3 {
		t.Errorf("it has %q, and has dropped %d", got, canvas.Dropped())
	}
}
