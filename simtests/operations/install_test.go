//go:build live && linux

package operations

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	// prometheusVariable names the directory that has prometheus and promtool.
	prometheusVariable = "REEVE_PROMETHEUS_DIR"
	installLimit       = 5 * time.Minute
)

// findPrometheus returns the directory of the one on PATH, or else of Debian's, which it keeps in the user's cache.
func findPrometheus() (string, error) {
	if path, err := exec.LookPath("promtool"); err == nil && hasPrometheus(filepath.Dir(path)) {
		return filepath.Dir(path), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "reeve-live", "prometheus")
	if hasPrometheus(dir) {
		return dir, nil
	}
	if err := unpackPrometheus(dir); err != nil {
		return "", fmt.Errorf("put prometheus and promtool on PATH (on Debian: apt install prometheus), since they could not be fetched: %w", err)
	}
	return dir, nil
}

func hasPrometheus(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "prometheus"))
	return err == nil
}

// unpackPrometheus does not install the package, which would start it as a service.
func unpackPrometheus(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	script := "apt-get download prometheus && dpkg-deb --extract prometheus_*.deb ."
	if os.Geteuid() == 0 {
		script = "apt-get update; " + script // the lists that it has may do
	}
	ctx, cancel := context.WithTimeout(context.Background(), installLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", script)
	cmd.Dir = staging
	cmd.WaitDelay = time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return os.Rename(filepath.Join(staging, "usr", "bin"), dir)
}
