package httpapi

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

type threadsInput struct {
	Paged
	Status   string `query:"status" enum:"idle,working,waiting,stopping"`
	Cwd      string `query:"cwd"`
	Parent   string `query:"parent" doc:"Only the children of this thread."`
	Matching string `query:"matching" maxLength:"200" doc:"Only those with this in their name, title, provider, worker, directory, repository or branch, in any case."`
	Archived string `query:"archived" enum:"true,false" doc:"Without it, both are listed."`
	Here     string `query:"here" doc:"Only those in the repository of this directory, its worktrees too; or outside any, in or beneath the directory."`
	Failed   bool   `query:"failed" doc:"Only those whose last run did not complete, and was not stopped."`
	Unread   bool   `query:"unread"`
}

// namesOf is where matching looks.
func namesOf(t record.Thread) []string {
	return []string{t.Name, t.Title, t.Provider, t.Worker, t.Cwd, t.Worktree.Source, t.Worktree.Repository, t.Worktree.Branch, t.Branch}
}

func (s *server) listThreads(_ context.Context, in *threadsInput) (*output[record.Page[record.Thread]], error) {
	sought := strings.ToLower(in.Matching)
	parent := record.KindThread.ID(in.Parent)
	if named, err := s.Thread(in.Parent); err == nil {
		parent = named.ID
	}
	if in.Here != "" && !filepath.IsAbs(in.Here) {
		return nil, record.Invalid.Errorf("here is %.200q, and must be an absolute path", in.Here)
	}
	isHere, isInCwd := inRepositoryOf(in.Here), inDirectory(in.Cwd)
	keep := func(t record.Thread) bool {
		names := strings.Join(namesOf(t), " ")
		return strings.Contains(strings.ToLower(names), sought) &&
			(!in.Failed || t.LastRun.Failed()) && (!in.Unread || t.Unread) && isHere(t) &&
			(in.Status == "" || in.Status == string(t.Status)) &&
			isInCwd(t) &&
			(in.Parent == "" || parent == t.Parent) &&
			(in.Archived == "" || (in.Archived == "true") == t.Archived)
	}
	list := s.Store.Threads
	if in.Archived == "false" {
		list = s.Store.Unarchived
	}
	return page(s, in.Paged, func(r persistence.Range) (record.Page[record.Thread], error) { return list(keep, r) })
}

// inDirectory accepts every thread for "". A shell often names a directory through a link, and an editor by its real path.
func inDirectory(dir string) func(record.Thread) bool {
	if dir == "" {
		return func(record.Thread) bool { return true }
	}
	dir = filepath.Clean(dir)
	known := map[string]bool{}
	return func(t record.Thread) bool {
		if t.Cwd == dir || t.Worker != "" || !filepath.IsAbs(dir) {
			return t.Cwd == dir
		}
		if _, isKnown := known[t.Cwd]; !isKnown {
			known[t.Cwd] = disk.SameFile(dir, t.Cwd)
		}
		return known[t.Cwd]
	}
}

// inRepositoryOf accepts every thread for "". It resolves the links of each directory once.
func inRepositoryOf(dir string) func(record.Thread) bool {
	if dir == "" {
		return func(record.Thread) bool { return true }
	}
	top, known := disk.CheckoutOf(dir).Repository, map[string]bool{}
	return func(t record.Thread) bool {
		worker, place := t.Worker, cmp.Or(t.Worktree.Repository, t.Cwd)
		if t.Worktree.Source != "" {
			worker, place = t.Worktree.SourceWorker, t.Worktree.Source
		}
		if worker != "" {
			return false
		}
		if _, isKnown := known[place]; !isKnown {
			known[place] = disk.IsWithin(top, disk.InRepository(place))
		}
		return known[place]
	}
}
