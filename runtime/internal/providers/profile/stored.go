package profile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

const (
	// maxStoredEntries is how many files of one folder are looked at, and maxStored how many of the newest are read.
	maxStoredEntries = 100_000
	maxStored        = 500
)

// StoredIn lists the conversations in some folders, in which each is a file of JSON lines. read gives no ID for a file to leave out.
// Of several copies, the newest counts.
func StoredIn(folders []string, read func(path string) record.Conversation) (all []record.Conversation) {
	type file struct {
		path string
		os.FileInfo
	}
	var files []file
	for _, folder := range folders {
		entries, _ := disk.Entries(folder, maxStoredEntries) // what cannot be listed here, the provider cannot list either
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".jsonl") {
				files = append(files, file{filepath.Join(folder, entry.Name()), info})
			}
		}
	}
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	listed := map[string]bool{"": true}
	for _, f := range files[:min(len(files), maxStored)] {
		conversation := read(f.path)
		conversation.UpdatedAt = f.ModTime()
		if !listed[conversation.ID] {
			listed[conversation.ID] = true
			all = append(all, conversation)
		}
	}
	return all
}
