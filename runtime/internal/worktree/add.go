package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/checkpoint"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// Order says what worktree to make.
type Order struct {
	Dir string // in the checkout that it is made from
	// Beneath leads from there to its thread's directory, which a repository with no checkout lacks.
	Beneath string
	Title   string
	record.Branching
	// Files is a tree to begin with, in place of the base's.
	Files string

	Scratch, DataDir string
}

// Start is what a worktree is to begin with. It means the same on any machine that has the objects.
type Start struct {
	From, Commit, Base string // as in record.Worktree
	Within             string // the path from the top to its thread's directory
	OnFrom             string // the last commit of Commit's history that the branch From has, if any
}

// Plan finds what an order would begin with, and the repository that has that.
func Plan(o Order) (start Start, repository string, _ error) {
	source := disk.CheckoutOf(o.Dir)
	repo, err := o.open(source)
	if err != nil {
		return start, "", err
	}
	defer repo.Close()
	start, err = o.plan(repo, source)
	return start, source.Repository, err
}

func (o Order) open(source disk.Checkout) (*git.Repository, error) {
	repo, err := git.Open(source.Top, o.Scratch)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, record.Unsupported.Errorf("a worktree needs git, which is not on Reeve's PATH")
	case errors.Is(err, git.ErrNoRepository) && (disk.IsCheckout(source.Top) || disk.IsBare(source.Top)):
		return nil, record.Invalid.Errorf("a worktree needs a git repository, and git cannot use the one at %q (%v)", source.Top, err)
	case errors.Is(err, git.ErrNoRepository):
		return nil, record.Invalid.Errorf("a worktree needs a git repository, and there is none at %q: run 'git init' there, or do without a worktree", o.Dir)
	case err != nil:
		return nil, notMade(err)
	}
	return repo, nil
}

// Add makes a worktree that is ready to work in, on a new branch, at a path that is not there yet.
// It calls note before it makes anything. If it then fails, or is cut short, Discard clears up.
func Add(o Order, start Start, path string, note func(record.Worktree) error) (checkout command.Checkout, _ error) {
	source := disk.CheckoutOf(o.Dir)
	repo, err := o.open(source)
	if err != nil {
		return checkout, err
	}
	defer repo.Close()
	w := record.Worktree{Path: path, Repository: source.Repository, From: start.From, Commit: start.Commit, Base: start.Base}
	if err := o.register(repo, &w, note); err != nil {
		return checkout, err
	}
	if err := o.fill(&w, source.Top); err != nil {
		return checkout, notMade(err)
	}
	checkout = command.Checkout{Worktree: w, Cwd: filepath.Join(w.Path, filepath.FromSlash(start.Within))}
	// An agent could have committed a link in its directory's place, and a sandbox would be made where that leads.
	if !disk.IsWithin(disk.Real(w.Path), disk.Real(checkout.Cwd)) {
		return checkout, record.Invalid.Errorf("in the last commit, %q is a link that leads out of the repository", start.Within)
	}
	// git does not check out a directory that has no committed file.
	return checkout, os.MkdirAll(checkout.Cwd, 0o750)
}

func notMade(err error) error {
	return record.Unavailable.Errorf("the worktree could not be made: %v", err)
}

func (o Order) plan(repo *git.Repository, source disk.Checkout) (Start, error) {
	within, _ := filepath.Rel(source.Top, disk.Real(filepath.Join(o.Dir, o.Beneath))) // it is beneath
	w := Start{From: repo.Branch(), Commit: repo.Resolve(cmp.Or(o.Base, "HEAD")), Within: filepath.ToSlash(within)}
	switch {
	case w.Commit == "" && o.Base == "":
		return w, record.Invalid.Errorf("the repository at %q has no commit for a worktree to start from: make one, or work without a worktree", o.Dir)
	case w.Commit == "":
		return w, record.Invalid.Errorf("the repository at %q has no branch, tag or commit %.200q to start from", o.Dir, o.Base)
	case o.WithChanges && w.Commit != repo.Resolve("HEAD"):
		return w, record.Invalid.Errorf("uncommitted changes are to HEAD, and so cannot be taken along to %.200q: leave out one of the two", o.Base)
	case o.Base != "" && repo.Resolve("refs/heads/"+o.Base) == w.Commit:
		w.From = o.Base
	}
	if w.From != "" {
		w.OnFrom, _ = repo.Run("merge-base", "refs/heads/"+w.From, w.Commit) // they may share nothing
	}
	w.Base = cmp.Or(o.Files, w.Commit)
	if !o.WithChanges {
		return w, nil
	}
	now, err := checkpoint.Taker{Repo: repo, Top: source.Top, Folder: filepath.Join(o.Scratch, "changes"), DataDir: o.DataDir}.Take()
	if err != nil {
		return w, record.Invalid.Errorf("the uncommitted changes cannot be taken along: %v", err)
	}
	w.Base = now.Tree
	return w, nil
}

// register holds the lock from the choice of a name until git has all that another would trip over.
func (o Order) register(repo *git.Repository, w *record.Worktree, note func(record.Worktree) error) (err error) {
	defer repo.LockWorktrees()()
	w.Branch, err = o.chooseBranch(repo, w.Path)
	if err != nil {
		return err
	}
	if err := note(*w); err != nil {
		return notMade(err)
	}
	if err := repo.AddWorktree(w.Path, w.Branch, w.Commit); err != nil {
		return notMade(err)
	}
	return nil
}

func (o Order) chooseBranch(repo *git.Repository, path string) (string, error) {
	listing, err := repo.Run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	if err != nil {
		return "", notMade(err)
	}
	branches := strings.Fields(strings.ToLower(listing)) // some file systems take no notice of case
	// A branch is a file, and so cannot also be a folder of others.
	isTaken := func(name string) bool {
		name = strings.ToLower(name) + "/"
		return slices.ContainsFunc(branches, func(other string) bool {
			return strings.HasPrefix(name, other+"/") || strings.HasPrefix(other+"/", name)
		})
	}
	if o.Branch != "" {
		if _, err := repo.Run("check-ref-format", "refs/heads/"+o.Branch); err != nil || o.Branch[0] == '-' || o.Branch == "HEAD" {
			return "", record.Invalid.Errorf("%.200q cannot be the name of a branch", o.Branch)
		}
		if isTaken(o.Branch) {
			return "", record.Invalid.Errorf("the name %q is taken by a branch: choose another, and give that one as the base to start from it", o.Branch)
		}
		return o.Branch, nil
	}
	stem := "reeve/"
	if slices.Contains(branches, "reeve") {
		stem = "reeve-"
	}
	stem += cmp.Or(slugOf(o.Title), filepath.Base(path))
	name := stem
	for n := 2; isTaken(name); n++ {
		name = fmt.Sprint(stem, "-", n)
	}
	return name, nil
}

// maxSlug is how much of a title a branch's name has, in bytes.
const maxSlug = 40

func slugOf(title string) (slug string) {
	line, _, _ := strings.Cut(strings.TrimSpace(title), "\n")
	for _, word := range strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if slug != "" && len(slug)+len(word) > maxSlug {
			break
		}
		slug += record.Cut(word, maxSlug) + "-"
	}
	return strings.TrimSuffix(slug, "-")
}

func (o Order) fill(w *record.Worktree, source string) (err error) {
	if err := checkOut(w.Path, source, o.Scratch, w.Base); err != nil {
		return err
	}
	w.ReadyAt, err = copyIncluded(source, w.Path, o)
	return err
}

// checkOut gives a worktree a tree's files, and has its index stay at HEAD. It opens that afresh, since includeIf can give it other settings.
func checkOut(path, source, scratch, tree string) error {
	repo, err := git.Open(path, scratch)
	if err != nil {
		return err
	}
	defer repo.Close()
	if _, err := repo.Run("read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	if _, err := repo.Run("read-tree", "--reset", "HEAD"); err != nil {
		return err
	}
	return addSubmodules(repo, path, source, scratch)
}
