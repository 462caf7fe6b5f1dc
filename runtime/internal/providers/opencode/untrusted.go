package opencode

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// untrusted is how a project is kept from loading, and what of it is handed to OpenCode even so.
type untrusted struct {
	env          []string
	settings     []string // as members of a JSON object
	denials      []string // likewise
	instructions []string // absolute, with wildcards only in the last name
	plugins      []string // which Reeve's own must keep from loading
}

func readUntrusted(at profile.Place) (untrusted, error) {
	plugins, err := projectPlugins(at)
	if len(plugins) > 0 && isPure(at) {
		err = errors.New("OPENCODE_PURE keeps out Reeve's plugin, and not the project's")
	}
	if err != nil {
		return untrusted{}, fmt.Errorf("%w. OpenCode loads a project's plugins whatever it is told, so it can run here only with "+
			"the project's programs allowed, and not in read-only mode: see reeve trust", err)
	}
	u := untrusted{
		env: []string{"OPENCODE_DISABLE_PROJECT_CONFIG=1"},
		// The user's own language servers and formatters would run the project's packages and configuration.
		settings:     []string{`"lsp":false,"formatter":false`},
		instructions: instructionFiles(at),
		plugins:      plugins,
	}
	if len(borrowedSkills(at)) > 0 {
		u.env = append(u.env, "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	}
	denied := map[string]map[string]string{}
	for _, dir := range at.ProjectDirs() {
		for _, path := range settingsIn(dir) {
			s, err := readSettings(path)
			if err != nil {
				return untrusted{}, err
			}
			addDenials(denied, s)
			u.instructions = append(u.instructions, listedInstructions(dir, s)...)
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(denied)) {
		// With " *" the key matches the same tool, and replaces none of the user's.
		u.denials = append(u.denials, fmt.Sprintf("%s:%s", wire.Marshal(tool+" *"), wire.Marshal(denied[tool])))
	}
	return u, nil
}

func readSettings(path string) (settings, error) {
	text, err := disk.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err != nil && !disk.IsDir(filepath.Dir(path)) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	s, err := parseSettings(text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return s, nil
}

// addDenials takes a file's deny rules without their exceptions, which are allow rules.
func addDenials(denied map[string]map[string]string, s settings) {
	deny := func(tool, pattern string) {
		if denied[tool] == nil {
			denied[tool] = map[string]string{}
		}
		denied[tool][pattern] = "deny"
	}
	for tool, on := range s.object("tools") {
		if tool == "write" || tool == "patch" {
			tool = "edit"
		}
		if on == false {
			deny(tool, "*")
		}
	}
	permission := s.object("permission")
	for tool, rules := range permission {
		// A denial of all but a few tools would, without those, leave nothing even to read with.
		if rules == "deny" && (tool != "*" || len(permission) == 1) {
			deny(tool, "*")
		}
		byPattern, _ := rules.(map[string]any)
		for pattern, action := range byPattern {
			if action == "deny" {
				deny(tool, pattern)
			}
		}
	}
}

func instructionFiles(at profile.Place) (paths []string) {
	for _, name := range instructionNames {
		if name == "CLAUDE.md" && at.Getenv("OPENCODE_DISABLE_CLAUDE_CODE")+at.Getenv("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT") != "" {
			continue
		}
		for _, dir := range at.ProjectDirs() {
			path := filepath.Join(dir, name)
			if _, err := os.Stat(path); err == nil {
				paths = append(paths, path)
			}
		}
		if len(paths) > 0 {
			break
		}
	}
	return paths
}

// listedInstructions passes over an entry with a wildcard in its directory, which OpenCode expands only in a relative path.
func listedInstructions(dir string, s settings) (paths []string) {
	for _, entry := range s.list("instructions") {
		pattern, _ := entry.(string)
		if isLocal(entry) && !strings.Contains(filepath.Dir(pattern), "*") {
			paths = append(paths, filepath.Join(dir, pattern))
		}
	}
	return paths
}

// plainScript is a name that OpenCode's runtime resolves to that very file.
var plainScript = lazy.Regexp(`^[\w./\\@+ -]+\.(js|mjs|cjs|ts|mts)$`)

// projectPlugins lists the files that OpenCode would import. It fails if the project has any other
// kind of plugin, such as a package, which Reeve's could not keep from being installed and run.
func projectPlugins(at profile.Place) (files []string, _ error) {
	for _, dir := range projectDirs(at) {
		found, err := pluginsIn(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			resolved, _ := filepath.EvalSymlinks(file)
			if resolved != file || disk.IsDir(file) || !plainScript().MatchString(strings.TrimPrefix(file, dir)) {
				return nil, fmt.Errorf("the project's plugin %s is not a plain file", file)
			}
		}
		files = append(files, found...)
	}
	return files, nil
}

func pluginsIn(dir string) (files []string, _ error) {
	for _, folder := range []string{"plugin", "plugins"} {
		folder = filepath.Join(dir, ".opencode", folder)
		entries, complete := disk.Entries(folder, maxEntries)
		if !complete {
			return nil, fmt.Errorf("%s cannot be listed, or has more than %d files", folder, maxEntries)
		}
		for _, entry := range entries {
			name := entry.Name()
			if slices.Contains([]string{".js", ".ts"}, strings.ToLower(filepath.Ext(name))) {
				files = append(files, filepath.Join(folder, name))
			}
		}
	}
	for _, path := range settingsIn(dir) {
		s, err := readSettings(path)
		if err != nil {
			return nil, err
		}
		if s["__proto__"] != nil { // where JavaScript would look for a member that is missing
			return nil, fmt.Errorf("%s has a member named __proto__", path)
		}
		for _, entry := range slices.Concat(s.list("plugin"), s.list("plugins")) {
			name := pluginName(entry)
			if !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../") {
				return nil, fmt.Errorf("%s names the plugin %s", path, wire.Marshal(entry))
			}
			files = append(files, filepath.Join(filepath.Dir(path), name))
		}
	}
	return files, nil
}

// pluginName reads an entry in any of its forms: a name, a name and options, or an object.
func pluginName(entry any) (name string) {
	switch entry := entry.(type) {
	case string:
		name = entry
	case []any:
		if len(entry) > 0 {
			name, _ = entry[0].(string)
		}
	case map[string]any:
		name, _ = entry["package"].(string)
	}
	return name
}
