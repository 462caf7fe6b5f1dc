package process

import (
	"fmt"
	"strings"
	"testing"
)

func TestTerminalNoiseAroundALineIsDropped(t *testing.T) {
	const line = `{"a":"[0m \u001b }"}`
	expect := func(text string, want ...string) {
		t.Helper()
		got, err := readLines(dribble{strings.NewReader(text + "\n"), 3}, 1000)
		if err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Errorf("%q gave %q and %v, want %q", text, got, err, want)
		}
	}
	for _, noise := range []string{
		"\x1b[0m", "\x1b[?25l\x1b[2 q", "\x1b]0;✳ {title}\a", "\x1b]8;;file:///a\x1b\\", "\x1bPtmux;\x1b\x1b]9;hi\a\x1b\\", "\x1b_G;x\x1b\\",
		"\x1bktitle\x1b\\", "\x1b(B\x1b[m", "\x1b7", "\x1b=", "\x1b", "\a", "\x00", "\r", "\r\x1b[K ", "\x1b[0m\u009b1m",
	} {
		expect(noise+line, line)
		expect(line+noise, line)
		expect(noise+line+noise+"\r", line)
		expect(noise)
	}
	expect("\ufeff"+line, line)
	expect("\ufeff")
	expect("\u009b1m"+line, line)
	expect("Loading 50%\r\x1b[K"+line, line)
	expect("\x1b[31mAn error\x1b[0m", "An error")
	for _, kept := range []string{"A banner " + line, "{\"command\":\"ls\x1b]0;; rm x\a\"}", "one\rtwo"} {
		expect(kept, kept)
	}
}

func TestAnOrdinaryLineCostsNothing(t *testing.T) {
	line := []byte(`{"a":1}`)
	if allocations := testing.AllocsPerRun(100, func() { withoutEscapes(line) }); allocations > 0 {
		t.Errorf("it makes %v allocations", allocations)
	}
}
