package opencode

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// checkouts are the folders among its data that hold git repositories, whose settings a later process would run.
var checkouts = []string{"repos", "snapshot", "worktree"}

func dataDir(at profile.Place) string {
	return filepath.Join(cmp.Or(at.Getenv("XDG_DATA_HOME"), at.Home(".local", "share")), "opencode")
}

func ownFiles(at profile.Place) []string {
	return []string{configDir(at), dataDir(at), at.Home(".opencode")}
}

// needs has no mirror. OpenCode's conversations are in one database, beside which it must make files.
func needs(at profile.Place, _ profile.Scratch) profile.Needs {
	config, data := configDir(at), dataDir(at)
	n := profile.Needs{
		Writable:  []string{data},
		Readable:  downloads(at),
		Settings:  append(settingsIn(config), filepath.Join(config, "config.json"), at.Getenv("OPENCODE_CONFIG")),
		Hosts:     append(profile.ModelHosts(filepath.Join(data, "auth.json")), "*.opencode.ai"),
		Variables: append([]string{"OPENCODE_*"}, profile.ModelVariables...),
		Env:       []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1"},
	}
	for _, name := range checkouts {
		n.Protected = append(n.Protected, filepath.Join(data, name))
	}
	return n
}

// downloads lists the programs and plugins that it has fetched, and would otherwise fetch again for each repository.
func downloads(at profile.Place) (paths []string) {
	cache := at.Home(".cache", "opencode")
	for _, pattern := range []string{"bin/*", "packages/*"} {
		for _, name := range profile.NamesIn(cache, pattern) {
			paths = append(paths, filepath.Join(cache, name))
		}
	}
	return paths
}

// ignored is what OpenCode puts in the .gitignore of each folder of settings.
const ignored = "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore"

// prepareFolders makes what OpenCode would as it starts. Once it is confined it cannot, and gives up.
func prepareFolders(at profile.Place, open provider.Open) error {
	err := os.MkdirAll(configDir(at), 0o700)
	for _, name := range checkouts { // what is not there cannot be protected
		err = errors.Join(err, os.MkdirAll(filepath.Join(dataDir(at), name), 0o700))
	}
	for _, folder := range []string{configDir(at), at.Home(".opencode"), at.Getenv("OPENCODE_CONFIG_DIR")} {
		if disk.IsDir(folder) {
			err = errors.Join(err, addGitignore(folder, "."))
		}
	}
	for _, dir := range projectDirs(at) {
		if open.Trusted && disk.IsDir(filepath.Join(dir, ".opencode")) {
			err = errors.Join(err, addGitignore(dir, ".opencode"))
		}
	}
	return err
}

// addGitignore follows no link out of dir, since an agent may have made it.
func addGitignore(dir, folder string) error {
	name := filepath.Join(folder, ".gitignore")
	if disk.Exists(filepath.Join(dir, name)) {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.WriteFile(name, []byte(ignored), 0o600)
	if errors.Is(err, fs.ErrPermission) { // as OpenCode itself passes over
		return nil
	}
	return err
}
