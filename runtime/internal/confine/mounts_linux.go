package confine

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// This file turns a plan into bubblewrap's mounts.

// mount is what a sandbox has at one path. The zero value is the system's own file, which it can read.
type mount struct {
	kind   mountKind
	source string // of one that is replaced or shown, or the target of a link
}

type mountKind int

const (
	readable mountKind = iota
	writable
	hidden
	replaced
	linked
	// rebuilt is the home directory, or a folder in it that has a hidden file: an empty one, in which each entry is mounted by itself.
	// A file that was only covered would come to light once a program outside had replaced it, as happens to logins all the time.
	rebuilt
)

// layout has mounts by their paths, in which there are no links.
type layout map[string]mount

// around returns the nearest mount above a path.
func (l layout) around(path string) (at string, _ mount) {
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if m, has := l[path]; has {
			return path, m
		}
	}
	return path, mount{}
}

// covers reports whether the system's file at a path is out of sight, by what is mounted above it.
func (l layout) covers(path string) bool {
	_, m := l.around(path)
	return m.kind == hidden || m.kind == replaced || m.kind == rebuilt
}

func (p Plan) mounts(bubblewrap string) ([]string, error) {
	l := layout{}
	for path, source := range p.Replaced {
		l[disk.Real(path)] = mount{kind: replaced, source: source}
	}
	for path, source := range p.Shown {
		l[path] = mount{kind: readable, source: source}
	}
	for _, path := range p.Hidden {
		l[disk.Real(path)] = mount{kind: hidden}
	}
	for _, path := range p.Writable {
		path = disk.Real(path)
		if disk.Exists(path) {
			l[path] = mount{kind: writable}
		}
	}
	if _, m := l.around(disk.Real(bubblewrap)); m.kind == writable {
		return nil, fmt.Errorf("the agent could replace %s, which would make its next sandbox: put another bubblewrap first on the daemon's PATH", bubblewrap)
	}
	l.rebuildHome(disk.Real(p.Home), disk.Real(p.Dir))
	l.protect(p.Protected)
	l.reveal(slices.Concat(p.Readable, p.Writable, []string{p.Dir}))
	l.pin()
	return l.arguments(), nil
}

// maxRebuilt is how many entries of a rebuilt folder are kept in sight. The time that bubblewrap takes grows with their square.
const maxRebuilt = 400

// rank puts first the entries that tools are likeliest to need.
func rank(entry os.DirEntry) int {
	switch {
	case strings.HasPrefix(entry.Name(), "."):
		return 0
	case !entry.Type().IsRegular():
		return 1
	}
	return 2
}

// rebuildHome goes on to tools' folders. A project's stay as they are, since their files come and go.
func (l layout) rebuildHome(home, project string) {
	if _, isPlanned := l[home]; isPlanned || home == "/" || !disk.IsDir(home) {
		return
	}
	l.rebuild(home)
	for _, path := range slices.Sorted(maps.Keys(l)) {
		isHiddenFile := l[path].kind == hidden && disk.Exists(path) && !disk.IsDir(path)
		isTools := strings.HasPrefix(path, home+"/.") && !disk.IsWithin(project, path)
		if _, m := l.around(path); isHiddenFile && isTools && m.kind == readable {
			l.rebuild(filepath.Dir(path))
		}
	}
}

func (l layout) rebuild(dir string) {
	l[dir] = mount{kind: rebuilt}
	entries, _ := os.ReadDir(dir) // what cannot be listed stays out of sight
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return rank(a) - rank(b) })
	for _, entry := range entries[:min(len(entries), maxRebuilt)] {
		path := filepath.Join(dir, entry.Name())
		if target, err := os.Readlink(path); err == nil {
			l[path] = mount{kind: linked, source: target}
		} else if _, isPlanned := l[path]; !isPlanned && (entry.IsDir() || entry.Type().IsRegular()) {
			l[path] = mount{kind: readable}
		}
	}
}

func (l layout) protect(paths []string) {
	for _, path := range paths {
		path = disk.Real(path)
		_, isPlanned := l[path]
		if _, m := l.around(path); m.kind == writable && !isPlanned && disk.Exists(path) {
			l[path] = mount{kind: readable}
		}
	}
}

// reveal brings back what is needed from beneath other mounts, by its real path and by the one that it was given.
func (l layout) reveal(paths []string) {
	for _, named := range slices.Sorted(slices.Values(paths)) {
		path := disk.Real(named)
		if !disk.Exists(path) {
			continue
		}
		if _, isPlanned := l[path]; !isPlanned && l.covers(path) {
			l[path] = mount{kind: readable}
		}
		if _, isPlanned := l[named]; !isPlanned && l.covers(named) {
			l[named] = mount{kind: linked, source: path}
		}
	}
}

// pin mounts each folder between something writable and what is kept from the agent in it. A mount cannot be renamed, but its parent could.
func (l layout) pin() {
	for _, path := range slices.Sorted(maps.Keys(l)) {
		at, m := l.around(path)
		if m.kind != writable || l[path].kind == writable || !disk.Exists(path) {
			continue
		}
		for dir := filepath.Dir(path); dir != at; dir = filepath.Dir(dir) {
			l[dir] = mount{kind: writable}
		}
	}
}

func (l layout) arguments() (args []string) {
	var sealing []string // comes last, since mounting beneath a folder writes to it
	for _, path := range slices.Sorted(maps.Keys(l)) {
		_, outer := l.around(path)
		switch m := l[path]; {
		case outer.kind == linked:
		case m.kind == readable:
			args = append(args, "--ro-bind-try", cmp.Or(m.source, path), path)
		case m.kind == writable:
			args = append(args, "--bind", path, path)
		case m.kind == linked:
			args = append(args, "--symlink", m.source, path)
		case m.kind == replaced:
			if !l.covers(path) {
				if err := os.MkdirAll(path, 0o700); err != nil {
					continue // there is nowhere to mount it, and so nothing there to replace
				}
			}
			args = append(args, "--bind", m.source, path)
		case m.kind == hidden && (l.covers(path) || !disk.Exists(path)):
		case disk.IsDir(path):
			args = append(args, "--tmpfs", path)
			sealing = append(sealing, "--remount-ro", path)
		default:
			args = append(args, "--ro-bind", os.DevNull, path)
		}
	}
	return append(args, sealing...)
}
