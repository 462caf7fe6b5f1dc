package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const (
	// maxSearchedDirs is how many of a repository's directories are searched for skills, nearest first.
	maxSearchedDirs = 5000
	// maxShown is how much text of programs is gathered, in bytes.
	maxShown = 4 << 20
)

var (
	harmlessSettings = []string{
		"/$schema", "/permissions/deny", "/permissions/ask", "/model", "/effortLevel", "/language", "/outputStyle",
		"/attribution", "/includeCoAuthoredBy", "/alwaysThinkingEnabled", "/respectGitignore", "/spinnerTipsEnabled",
		"/disabledMcpjsonServers",
	}
	// harmlessEntries of Claude's folder hold instructions or its own state. Settings are judged apart, and schedules never run.
	harmlessEntries = []string{
		"CLAUDE.md", "rules", "plans", "worktrees", "agent-memory", "agent-memory-local", ".gitignore", ".DS_Store",
		"scheduled_tasks.json", "scheduled_tasks.lock", "settings.json", "settings.local.json",
	}
	// harmlessField matches the first line of a field of front matter that gives no power. An agent's "tools" only narrows.
	harmlessField = lazy.Regexp(`^(name|description|when_to_use|argument-hint|arguments|model|effort|color|tools|disallowedTools|` +
		`paths|version|license|metadata|user-invocable|disable-model-invocation|keep-coding-instructions):(\s|$)`)
	frontMatterEnd = lazy.Regexp(`\n---\r?\n`)
	// inlineShell matches the two ways in which a skill or a command runs a shell as it is read.
	inlineShell = lazy.Regexp("(^|\\s)!`|```!")
)

func programs(at profile.Place) (found []profile.Program) {
	for _, file := range projectSettings(at) {
		found = append(found, profile.Settings(file, harmlessSettings...)...)
	}
	for _, file := range serverFiles(at) {
		found = append(found, profile.Settings(file, "/$schema")...)
	}
	room := maxShown
	for _, dir := range slices.Concat(projectFolders(at), nestedSkills(at)) {
		files, complete := disk.FilesUnder(dir, maxEntries, func(path string) bool { return isInert(dir, path) })
		for _, file := range files {
			for _, program := range programIn(file) {
				room -= len(program.Text)
				found = append(found, program)
			}
			if room < 0 {
				return append(found, profile.Program{File: dir, Text: fmt.Sprintf("There is more than the %d bytes that can be shown.", maxShown)})
			}
		}
		if !complete {
			return append(found, profile.Program{File: dir, Text: fmt.Sprintf("There are more than the %d files that can be shown.", maxEntries)})
		}
	}
	return found
}

// isInert says that Claude runs nothing by a file or folder under root, unless it asks.
func isInert(root, path string) bool {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == root && filepath.Base(root) == folder {
		return slices.Contains(harmlessEntries, name)
	}
	// What lies beside a skill is used through tools. A plugin's hooks and servers start by themselves.
	isSkill := filepath.Base(filepath.Dir(dir)) == "skills" && disk.Exists(filepath.Join(dir, "SKILL.md"))
	return isSkill && !strings.EqualFold(name, "SKILL.md") && !disk.Exists(filepath.Join(dir, ".claude-plugin"))
}

func programIn(file string) []profile.Program {
	if !isMarkdown(file) {
		return profile.Whole(file)
	}
	return profile.Part(file, func(text []byte) string {
		whole := strings.TrimSpace(string(text))
		if inlineShell().MatchString(whole) {
			return whole
		}
		return frontMatterWithPowers(whole)
	})
}

// frontMatterWithPowers returns a file's front matter, unless every field is plainly harmless.
func frontMatterWithPowers(text string) string {
	rest, has := strings.CutPrefix(text, "---")
	if !has {
		return ""
	}
	matter := frontMatterEnd().Split(rest+"\n", 2)[0]
	inField := false
	for _, line := range strings.FieldsFunc(matter, func(r rune) bool { return r == '\n' || r == '\r' }) {
		continues := inField && strings.ContainsAny(line[:1], " \t-")
		if harmlessField().MatchString(line) {
			inField = true
		} else if !continues && strings.TrimSpace(line) != "" {
			return strings.TrimSpace(matter)
		}
	}
	return ""
}

// nestedSkills lists the skills beneath the directory, which Claude loads once it has read a file near them.
// Outside a repository, what lies beneath is other projects.
func nestedSkills(at profile.Place) (found []string) {
	if repositoryTop(at) == "" {
		return nil
	}
	start := at.Upwards()[0]
	pending := []string{start}
	for searched := 0; len(pending) > 0 && searched < maxSearchedDirs; searched++ {
		dir := pending[0]
		pending = pending[1:]
		for _, entry := range entriesOf(dir) {
			path := filepath.Join(dir, entry.Name())
			switch {
			case entry.Name() == folder:
				if dir != start && !isUsers(at, path) {
					found = append(found, filepath.Join(path, "skills"))
				}
			case entry.IsDir() && !isVendored(entry.Name()) && len(pending) < maxSearchedDirs:
				pending = append(pending, path)
			}
		}
	}
	return found
}
