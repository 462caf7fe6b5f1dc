package claude

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const (
	// folder is the name of Claude's own in a project.
	folder = ".claude"
	// maxEntries is how many files and folders one walk of Claude's folders visits.
	maxEntries = 5000
)

// configDir holds the user's own settings, and the saved conversations.
func configDir(at profile.Place) string {
	return cmp.Or(at.Getenv("CLAUDE_CONFIG_DIR"), at.Home(folder))
}

// isUsers tells the user's own folder from a project's, which has the same name. A link
// from a project to the user's folder brings in nothing but the user's own files.
func isUsers(at profile.Place, dir string) bool {
	return disk.SameFile(dir, configDir(at)) || disk.SameFile(dir, at.Home(folder))
}

// projectFolders lists Claude's folders from the directory up to the top of the repository,
// and that of a worktree's main checkout, from which it takes local settings, skills and agents.
func projectFolders(at profile.Place) (folders []string) {
	dirs := at.ProjectDirs()
	if main := mainCheckout(dirs[len(dirs)-1]); main != "" && !slices.Contains(dirs, main) {
		dirs = append(dirs, main)
	}
	for _, dir := range dirs {
		if path := filepath.Join(dir, folder); !isUsers(at, path) {
			folders = append(folders, path)
		}
	}
	return folders
}

// repositoryTop returns "" outside a repository, and in one that holds the user's whole home.
func repositoryTop(at profile.Place) string {
	dirs := at.ProjectDirs()
	top := dirs[len(dirs)-1]
	if !disk.Exists(filepath.Join(top, ".git")) || slices.Contains(profile.Place{Dir: at.Home()}.Upwards(), top) {
		return ""
	}
	return top
}

// mainCheckout returns "" unless top is a linked worktree.
func mainCheckout(top string) string {
	gitDir := disk.GitLink(filepath.Join(top, ".git"), "gitdir:")
	if gitDir == "" {
		return ""
	}
	common := disk.GitLink(filepath.Join(gitDir, "commondir"), "")
	if filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return common // a bare repository
}

// projectSettings lists the files that Claude would read: the shared one of the directory itself, and the local ones.
func projectSettings(at profile.Place) (files []string) {
	own := filepath.Join(at.Upwards()[0], folder)
	for _, dir := range projectFolders(at) {
		if dir == own {
			files = append(files, filepath.Join(dir, "settings.json"))
		}
		files = append(files, filepath.Join(dir, "settings.local.json"))
	}
	if isUsers(at, own) { // which is no part of the user's settings
		files = append(files, filepath.Join(own, "settings.local.json"))
	}
	return files
}

// serverFiles lists where a project may name MCP servers. Claude looks past the top of the repository.
func serverFiles(at profile.Place) (files []string) {
	for _, dir := range at.Upwards() {
		if !disk.SameFile(dir, at.Home()) {
			files = append(files, filepath.Join(dir, ".mcp.json"))
		}
	}
	return files
}

// entriesOf gives nothing for a folder that cannot be listed, which Claude cannot list either.
func entriesOf(dir string) []fs.DirEntry {
	entries, _ := os.ReadDir(dir)
	return entries
}

// markdownUnder lists the Markdown files in a folder, at any depth.
func markdownUnder(root string) []string {
	files, _ := disk.FilesUnder(root, maxEntries, func(path string) bool { return isVendored(filepath.Base(path)) })
	return slices.DeleteFunc(files, func(path string) bool { return !isMarkdown(path) })
}

func isMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

func isVendored(name string) bool { return name == ".git" || name == "node_modules" }
