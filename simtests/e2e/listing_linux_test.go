package e2e

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func scriptOnTerminal(d *rig.Daemon, script string) *terminal {
	shell := *d
	shell.Binary = "/bin/sh"
	return onTerminal(&shell, "-c", script)
}

func TestListsFitEightyColumns(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	create := record.CreateThread{Cwd: d.Home, Name: "a-long-name-for-a-thread", Budget: record.Budget{MaxTokens: 1e6}}
	thread := rig.Must(d.CreateThread(d.Context(), create))
	d.Finish(thread.ID, "tokens 12000 500; say "+strings.Repeat("hay ", 40)+"Needle"+strings.Repeat(" hay", 40))
	d.Finish(d.Thread(), "fail "+strings.Repeat("日本語", 30))

	tty := scriptOnTerminal(d, "stty cols 80; reeve ls; reeve search needle; reeve usage --by thread; reeve providers; reeve tree")
	shown, _ := io.ReadAll(tty.master) // which ends in an error once the shell has gone
	tty.exits(0)
	if !strings.Contains(string(shown), "\x1b[1;33mNeedle\x1b[0m") {
		t.Errorf("the match is not highlighted: %q", shown)
	}
	plain := regexp.MustCompile("\x1b\\[[0-9;]*m|\r").ReplaceAllString(string(shown), "")
	for line := range strings.Lines(plain) {
		if uniseg.StringWidth(line) > 80 {
			t.Errorf("this is too wide: %s", line)
		}
	}
	rows := `a-long-name-for-a-thread +completed • +\d+s +12.5k tok +tokens .*…\n  stub · ask · \w+\nthr_\w+ +failed • `
	if !regexp.MustCompile(rows).MatchString(plain) {
		t.Errorf("ls leaves something out:\n%s", plain)
	}
}

func TestLsAsksForArchivedThreadsOnlyWithAll(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	expectHint := func(hint string) {
		t.Helper()
		tty := scriptOnTerminal(d, "reeve ls")
		if shown, _ := io.ReadAll(tty.master); !strings.Contains(string(shown), hint) {
			t.Errorf("it says %q, and not %q", shown, hint)
		}
		tty.exits(0)
	}
	expectHint("no threads yet")
	archived := d.Thread()
	says(d, "archive "+archived, 0)
	expectHint("Only archived threads")
	says(d, "settle "+d.Thread(), 0)
	expectHint("1 settled")
	says(d, "ls --all", 0, archived)
}
