package pi

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const (
	// maxShown is how many files of one directory's code are shown whole. The rest have one digest.
	maxShown = 20
	// maxDigested is how many bytes are read for one digest. Past that, a file counts by its size and time.
	maxDigested = 32 << 20
	// maxSources is how many of the extensions and packages that the settings name are followed.
	maxSources = 100
)

// harmlessEntries, of the directory .pi, are only text for the model or colours for the terminal.
var harmlessEntries = []string{
	"SYSTEM.md", "APPEND_SYSTEM.md", "skills", "prompts", "commands", "themes", "README.md", ".gitignore", ".DS_Store",
	"settings.json.lock", // while any Pi reads the settings
}

var harmlessSettings = []string{
	"/$schema", "/defaultProvider", "/defaultModel", "/defaultThinkingLevel", "/modelThinkingLevels", "/thinkingBudgets", "/enabledModels",
	"/hideThinkingBlock", "/notices", "/steeringMode", "/followUpMode", "/compaction", "/branchSummary", "/retry", "/enableSkillCommands",
	"/theme", "/quietStartup", "/tuiMode", "/terminal", "/markdown", "/collapseChangelog", "/lastChangelogVersion",
}

// programs lists all that is in the directory .pi and is not known to be harmless, and the code that its settings name.
func programs(at profile.Place) []profile.Program {
	p := place{at}
	if disk.SameFile(p.project(), p.Home(".pi")) || disk.SameFile(p.project(), p.agent()) {
		return nil
	}
	l := newProgramList(p)
	for _, entry := range listDir(p.project(), maxEntries) {
		l.addEntry(p.project(entry.Name()))
	}
	// Pi opens these by name, and so even in a directory that cannot be listed.
	l.addJSON(p.project("settings.json"), harmlessSettings...)
	l.addJSON(p.project("mcp.json"), "/$schema")
	l.addCode(p.project("extensions"), l.search.files(p.project("extensions")), maxShown)
	for _, packages := range []string{p.project("npm"), p.project("git")} {
		l.addCode(packages, l.search.files(packages), 0)
	}
	for _, source := range p.localSources() {
		files := slices.DeleteFunc(l.search.files(source), func(file string) bool { return file != source && !isCode(file) })
		l.addCode(source, files, maxShown)
	}
	if l.search.isCutShort() {
		l.add(p.project(), fmt.Sprintf("There are more than %d files. A change to the rest would not be noticed.", maxEntries))
	}
	return l.found
}

// localSources lists the extensions and packages that the project names by a relative path.
func (p place) localSources() (paths []string) {
	settings := readSettings(p.project("settings.json"))
	extensions, _ := settings["extensions"].([]any)
	packages, _ := settings["packages"].([]any)
	for _, entry := range slices.Concat(extensions, packages) {
		fields, isObject := entry.(object)
		if isObject {
			entry = fields["source"]
		}
		source, _ := entry.(string)
		if source != "" && !filepath.IsAbs(source) && len(paths) < maxSources {
			paths = append(paths, p.project(strings.TrimPrefix(source, "+")))
		}
	}
	return paths
}

// programList collects a project's programs.
type programList struct {
	root   string // of the project, without symbolic links
	search *search
	found  []profile.Program
}

func newProgramList(p place) *programList {
	dirs := p.ProjectDirs()
	l := &programList{root: dirs[len(dirs)-1]}
	_, err := os.Lstat(filepath.Join(l.root, ".git"))
	if err != nil || disk.SameFile(l.root, p.Home()) {
		l.root = dirs[0]
	}
	l.search = newSearch(func(path, realPath string) bool {
		return filepath.Base(path) == ".git" || l.leadsOutside(path, realPath)
	})
	return l
}

func (l *programList) add(file, text string) {
	l.found = append(l.found, profile.Program{File: file, Text: text})
}

// leadsOutside notes only the path of what is not the project's, since that could be a secret of the user's.
func (l *programList) leadsOutside(path, realPath string) bool {
	if disk.IsWithin(l.root, realPath) {
		return false
	}
	l.add(path, "This leads out of the project, to "+realPath)
	return true
}

// addEntry notes an unknown file by its name alone: extensions keep their state here, which would ask again at every start.
func (l *programList) addEntry(path string) {
	name := filepath.Base(path)
	isListedApart := slices.Contains([]string{"settings.json", "mcp.json", "extensions", "npm", "git"}, name)
	if !isListedApart && !slices.Contains(harmlessEntries, name) {
		l.add(path, "Reeve does not know what Pi does with this.")
	}
}

func (l *programList) addJSON(path string, harmless ...string) {
	realPath, err := filepath.EvalSymlinks(path)
	if err != nil || !l.leadsOutside(path, realPath) {
		l.found = append(l.found, profile.Settings(path, harmless...)...)
	}
}

// addCode shows the first files, those of dependencies aside, and gives a digest of the rest so that a change is noticed.
func (l *programList) addCode(dir string, files []string, shown int) {
	var rest []string
	for _, file := range files {
		if shown > 0 && !strings.Contains(strings.TrimPrefix(file, dir), "node_modules") {
			l.found = append(l.found, profile.Whole(file)...)
			shown--
		} else {
			rest = append(rest, file)
		}
	}
	if len(rest) > 0 {
		l.add(dir, fmt.Sprintf("%d files are not shown. Their digest is %x.", len(rest), digest(dir, rest)))
	}
}

func digest(dir string, files []string) []byte {
	sum := sha256.New()
	read := 0
	for _, file := range files {
		var text []byte
		if read < maxDigested {
			text, _ = disk.ReadFile(file) // or else it counts by its size and time
			read += len(text)
		}
		info, err := os.Stat(file)
		if err == nil && len(text) == 0 && info.Size() > 0 {
			text = fmt.Append(nil, info.Size(), info.ModTime().UnixNano())
		}
		sum.Write(fmt.Appendf(nil, "%q %x\n", strings.TrimPrefix(file, dir), sha256.Sum256(text)))
	}
	return sum.Sum(nil)
}
