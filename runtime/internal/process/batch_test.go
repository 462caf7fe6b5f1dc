package process

import "testing"

func TestArgumentsOfABatchFileStayText(t *testing.T) {
	for argument, want := range map[string]string{
		``:             `""`,
		`a & b | c ^>`: `"a & b | c ^>"`,
		`C:\dir\`:      `"C:\dir\\"`,
	} {
		got, err := batchLine(`C:\a b\x.cmd`, []string{argument})
		want = `cmd.exe /d /e:on /v:off /s /c ""C:\a b\x.cmd" ` + want + `"`
		if got != want || err != nil {
			t.Errorf("%s became %s (%v), want %s", argument, got, err, want)
		}
	}
	for _, argument := range []string{"a\nb", "a\rb", "%PATH%", `x="y"`} {
		if line, err := batchLine("x.cmd", []string{"fine", argument}); err == nil {
			t.Errorf("%q was passed on in %q", argument, line)
		}
	}
}

func TestABatchFileIsKnownAsWindowsKnowsIt(t *testing.T) {
	for name, want := range map[string]bool{"a.cmd": true, "a.BAT": true, "a.cmd. .": true, "a.cmd.exe": false, "cmd": false} {
		if isBatch(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}
