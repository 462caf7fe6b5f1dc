package kv

import (
	"io/fs"
	"os"
	"testing"

	bolt "go.etcd.io/bbolt"
)

func TestAnOpenThatWaitedForAReplacedFileFindsNoDamage(t *testing.T) {
	m := newModel(t, 0)
	must(0, os.Truncate(m.path, 2*freedAtOnce+1))
	waiting := must(os.Open(m.path))
	must(0, m.Compact(t.Context(), unchanged))
	if size := must(waiting.Stat()).Size(); size > 2*freedAtOnce {
		t.Errorf("the old file still has %d bytes", size)
	}
	old, err := bolt.Open(m.path, 0, &bolt.Options{ReadOnly: true, OpenFile: func(string, int, fs.FileMode) (*os.File, error) { return waiting, nil }})
	if err == nil {
		err = old.Close()
	}
	if err != nil {
		t.Error(err)
	}
}
