//go:build live && linux

package live

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed package.json
var manifest []byte

func (w *world) pinnedVersion() string {
	var pinned struct{ Dependencies map[string]string }
	w.must(json.Unmarshal(manifest, &pinned))
	return pinned.Dependencies[w.pkg]
}

// oldestNode is the major and minor version that Pi needs.
var oldestNode = []int{22, 19}

// findNode returns the machine's Node.js if that is new enough, and else one from conda-forge.
func findNode(ctx context.Context) (string, error) {
	found, _ := output(ctx, "", "node", "--print", "process.version + ' ' + process.execPath") // there may be none
	version, path, _ := strings.Cut(found, " ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "v%d.%d.", &major, &minor); err == nil && slices.Compare([]int{major, minor}, oldestNode) >= 0 {
		return path, nil
	}
	return fromCondaForge(ctx, "node-22", "nodejs=22", "node")
}

func findBubblewrap(ctx context.Context) (string, error) {
	if path, err := exec.LookPath("bwrap"); err == nil {
		return path, nil
	}
	return fromCondaForge(ctx, "bubblewrap", "bubblewrap", "bwrap")
}

// fromCondaForge installs a package into a folder of the cache, and returns one of its programs.
func fromCondaForge(ctx context.Context, folder, pkg, program string) (string, error) {
	dir, err := cached(folder, func(staging string) error {
		_, err := output(ctx, "", "micromamba", "create", "--yes", "--quiet", "--prefix", filepath.Join(staging, "env"),
			"--override-channels", "--channel", "conda-forge", pkg)
		return err
	})
	return filepath.Join(dir, "env", "bin", program), err
}

// installProviders returns a node_modules that matches package.json.
func installProviders(ctx context.Context) (string, error) {
	dir, err := cached(fmt.Sprintf("%.8x", sha256.Sum256(manifest)), func(staging string) error {
		if err := os.WriteFile(filepath.Join(staging, "package.json"), manifest, 0o600); err != nil {
			return err
		}
		// An install script could launch its provider, with the user's environment and the network.
		_, err := output(ctx, staging, "npm", "install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund")
		return err
	})
	return filepath.Join(dir, "node_modules"), err
}

// cached returns a directory in the user's cache, which fill makes the first time. It
// gets its name only once it is whole, so an install that was cut short is never used.
func cached(name string, fill func(staging string) error) (dir string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "reeve-live")
	dir = filepath.Join(cache, name)
	if exists(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(cache, "partial-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	if err := fill(staging); err != nil {
		return "", err
	}
	if err := os.Rename(staging, dir); err != nil && !exists(dir) { // or another run has finished first
		return "", err
	}
	return dir, nil
}

func output(ctx context.Context, dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

func exists(path string) bool {
	_, err := os.Stat(path) //nolint:gosec // the path is the suite's own
	return err == nil
}
