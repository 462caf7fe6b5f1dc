package git

import (
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Entry is what a tree has at a path. The zero value is nothing.
type Entry struct{ Mode, ID string }

// IsFile reports whether it is a file or a link, and neither nothing nor a submodule.
func (e Entry) IsFile() bool { return e != Entry{} && !e.IsSubmodule() }

// IsSubmodule reports whether its ID is that of another repository's commit.
func (e Entry) IsSubmodule() bool { return e.Mode == "160000" }

// Change is how one path differs between two trees.
type Change struct {
	Path     string
	Old, New Entry
}

// Changes lists the paths at which two trees differ. It takes a rename for two.
func (r *Repository) Changes(from, to string) (changes []Change, _ error) {
	listing, err := r.Run("diff-tree", "-r", "-z", "--no-renames", from, to, "--")
	for fields := Fields(listing); len(fields) >= 2; fields = fields[2:] {
		before, after, _ := parseRaw(fields[0])
		changes = append(changes, Change{Path: fields[1], Old: before, New: after})
	}
	return changes, err
}

// Fields splits what a command has written under -z.
func Fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Input is paths as a command reads them under -z.
func Input(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}

// parseRaw reads ":100644 100755 OLD NEW M".
func parseRaw(line string) (before, after Entry, status byte) {
	words := strings.Fields(strings.TrimPrefix(line, ":"))
	entry := func(mode, id string) Entry {
		if mode == "000000" {
			return Entry{}
		}
		return Entry{Mode: mode, ID: id}
	}
	return entry(words[0], words[2]), entry(words[1], words[3]), words[4][0]
}

var statuses = map[byte]string{'A': "added", 'D': "deleted", 'M': "modified", 'T': "modified", 'R': "renamed"}

// Files describes the difference between two trees, for people. With paths, it has only those.
func (r *Repository) Files(from, to string, paths ...string) (files []record.FileChange, _ error) {
	listing, err := r.Run(append([]string{"--literal-pathspecs", "diff-tree", "-r", "-z", "-M", "--raw", "--numstat", from, to, "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	fields := Fields(listing)
	take := func() (field string) {
		field, fields = fields[0], fields[1:]
		return field
	}
	for len(fields) > 0 && fields[0][0] == ':' {
		before, after, status := parseRaw(take())
		file := record.FileChange{Status: statuses[status], OldMode: before.Mode, NewMode: after.Mode}
		if status == 'R' {
			file.OldPath = take()
		}
		file.Path = take()
		files = append(files, file)
	}
	for i := range files {
		counts := strings.SplitN(take(), "\t", 3)
		if files[i].OldPath != "" {
			fields = fields[2:]
		}
		files[i].Binary = counts[0] == "-"
		files[i].Added, _ = strconv.Atoi(counts[0]) // a binary file has no lines
		files[i].Removed, _ = strconv.Atoi(counts[1])
	}
	return files, nil
}

// maxPath is how much of each path a summary has, in bytes.
const maxPath = 256

// Summary counts the difference between two trees.
func (r *Repository) Summary(from, to string) (sum record.Changes, _ error) {
	if from == to {
		return sum, nil
	}
	files, err := r.Files(from, to)
	sum = record.SumOf(files)
	for i, path := range sum.Paths {
		sum.Paths[i] = record.Cut(strings.ToValidUTF8(path, "\ufffd"), maxPath)
	}
	return sum, err
}

// Patch returns the difference between two trees as git apply takes it. With paths, it has only those.
func (r *Repository) Patch(from, to string, paths ...string) (string, error) {
	args := []string{"--literal-pathspecs", "diff-tree", "-r", "-p", "-M", "--binary", "--no-ext-diff", "--no-textconv", from, to, "--"}
	patch, err := r.Run(append(args, paths...)...)
	if patch == "" || err != nil {
		return "", err
	}
	return patch + "\n", nil
}
