//go:build unix

package kv

import (
	"os"
	"syscall"
	"testing"
)

func TestACompactionKeepsWhoMayUseTheFile(t *testing.T) {
	m := newModel(t, 0)
	owner, group := os.Getuid(), os.Getgid()
	if owner == 0 { // nobody else can give a file away
		owner, group = 1234, 5678
	}
	must(0, os.Chown(m.path, owner, group))
	must(0, os.Chmod(m.path, 0o640)) //nolint:gosec // as for a group that makes backups
	must(0, m.Compact(t.Context(), unchanged))
	info := must(os.Stat(m.path))
	if stat := info.Sys().(*syscall.Stat_t); info.Mode() != 0o640 || int(stat.Uid) != owner || int(stat.Gid) != group {
		t.Errorf("it has the mode %v, the owner %d and the group %d", info.Mode(), stat.Uid, stat.Gid)
	}
}
