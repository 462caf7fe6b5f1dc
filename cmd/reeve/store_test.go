package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGCMakesNoStoreWhereThereIsNone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mistyped")
	if status := run([]string{"gc", "--data", dir}); status != 1 {
		t.Errorf("it exits with %d", status)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("it has made the directory: %v", err)
	}
}

func TestABackupIntoNoFolderNamesTheFolder(t *testing.T) {
	_, err := new(cli).backUp(t.Context(), filepath.Join(t.TempDir(), "missing", "copy.db"))
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), `missing"`) || strings.Contains(err.Error(), ".reeve-backup-") {
		t.Errorf("got %v", err)
	}
}
