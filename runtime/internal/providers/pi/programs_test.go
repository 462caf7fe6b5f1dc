package pi

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func surveyed(p place) string { return fmt.Sprint(programs(p.Place)) }

func TestInstructionsAndTheUsersOwnFilesAreNoPrograms(t *testing.T) {
	p := newPlace(t)
	write(t, p.project("settings.json"), `{"defaultModel": "m", "compaction": {"enabled": false}}`)
	write(t, p.project("skills", "a", "SKILL.md"), "text")
	write(t, p.project("APPEND_SYSTEM.md"), "text")
	write(t, p.agent("extensions", "mine.js"), "code")
	write(t, p.Home("plain", "file"), "")
	for _, dir := range []string{p.Dir, p.Home(), p.Home("plain")} {
		p.Dir = dir
		if got := programs(p.Place); got != nil {
			t.Errorf("in %s: %v", dir, got)
		}
	}
}

func TestEveryProgramIsShownAndAChangeIsNoticed(t *testing.T) {
	p := newPlace(t)
	write(t, p.project("settings.json"), `{"shellCommandPrefix": "a prefix", "extensions": ["../tools/a.ts"], "packages": [{"source": "../kit"}]}`)
	write(t, p.project("unheard-of", "file"), "")
	for i := range maxShown {
		write(t, p.project("extensions", strconv.Itoa(i)+".js"), "code")
	}
	for name, isShown := range map[string]bool{
		"mcp.json": true, "extensions/0.js": true, "../tools/a.ts": true, "../kit/src/b.js": true,
		"extensions/past-the-limit.js": false, "../kit/node_modules/c/index.js": false, "npm/node_modules/d/index.js": false, "git/host/e.ts": false,
	} {
		write(t, p.project(name), "before")
		before := surveyed(p)
		write(t, p.project(name), "now "+name)
		if after := surveyed(p); after == before || strings.Contains(after, "now "+name) != isShown {
			t.Errorf("after a change to %s: %s", name, after)
		}
	}
	if got := surveyed(p); !strings.Contains(got, "a prefix") || !strings.Contains(got, "unheard-of") {
		t.Errorf("got %s", got)
	}
}

func TestALinkShowsNothingFromOutsideTheProject(t *testing.T) {
	p := newPlace(t)
	write(t, p.Home("key"), "a secret")
	write(t, filepath.Join(p.Dir, "src", "a.js"), "linked code")
	write(t, p.project("settings.json"), `{"extensions": ["../../key"]}`)
	must(t, os.Mkdir(p.project("extensions"), 0o700))
	for link, target := range map[string]string{
		"mcp.json": p.Home("key"), "extensions/key.js": p.Home("key"), "extensions/loop": ".", "extensions/inside": "../../src",
	} {
		if err := os.Symlink(target, p.project(link)); err != nil {
			t.Skip("links cannot be made here:", err)
		}
	}
	got := surveyed(p)
	if strings.Contains(got, "a secret") || strings.Count(got, "out of the project") != 3 || strings.Count(got, "linked code") != 1 {
		t.Errorf("got %s", got)
	}
}

func TestASurveyIsBoundedAndSaysSo(t *testing.T) {
	p := newPlace(t)
	for i := range maxEntries {
		write(t, p.project("npm", strconv.Itoa(i)), "")
	}
	if got := surveyed(p); !strings.Contains(got, "There are more than") {
		t.Errorf("got %s", got)
	}
}
