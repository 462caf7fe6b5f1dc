package disk

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"
)

// IsCheckout reports whether a directory is the top of a git checkout. An empty .git, such as a sandbox leaves, makes none.
func IsCheckout(dir string) bool {
	marker := filepath.Join(dir, ".git")
	if IsDir(marker) {
		marker = filepath.Join(marker, "HEAD")
	}
	return Exists(marker)
}

// GitLink returns the path that one of git's files holds after a label, or "".
func GitLink(file, label string) string {
	text, err := ReadFile(file)
	if err != nil {
		return ""
	}
	path := string(bytes.TrimSpace(bytes.TrimPrefix(text, []byte(label))))
	if !filepath.IsAbs(path) {
		return filepath.Join(filepath.Dir(file), path)
	}
	return filepath.Clean(path)
}

// Checkout is the git checkout that a directory is in. Outside any, the directory stands for one. Its paths have no links.
type Checkout struct {
	Top string
	// Repository is the checkout that a linked worktree was made from, and for any other is Top.
	Repository string
	// GitDir is the checkout's own, and CommonDir that which all the repository's worktrees share. Both are empty unless they are surely its.
	GitDir, CommonDir string
}

// CheckoutOf takes an absolute path, which need not exist.
func CheckoutOf(dir string) Checkout {
	dir = Real(dir)
	if IsBare(dir) {
		return Checkout{Top: dir, Repository: dir}
	}
	top := dir
	for !IsCheckout(top) {
		if top == filepath.Dir(top) {
			return Checkout{Top: dir, Repository: dir}
		}
		top = filepath.Dir(top)
	}
	c, marker := Checkout{Top: top, Repository: top}, filepath.Join(top, ".git")
	if IsDir(marker) && Real(marker) == marker {
		c.GitDir = marker
		c.CommonDir = marker
		return c
	}
	// A .git file can name any repository, so that counts only if it names the worktree in turn.
	private := realLink(marker, "gitdir:")
	common := realLink(filepath.Join(private, "commondir"), "")
	if private != "" && realLink(filepath.Join(private, "gitdir"), "") == marker && filepath.Dir(filepath.Dir(private)) == common {
		c.Repository = strings.TrimSuffix(common, string(filepath.Separator)+".git")
		c.GitDir = private
		c.CommonDir = common
	} else if private != "" && submoduleOf(private) == top {
		c.GitDir = private
		c.CommonDir = private
	}
	return c
}

// IsBare reports whether a folder is a repository that has no checkout. It is then no part of one that is around it.
func IsBare(dir string) bool {
	return strings.HasSuffix(dir, ".git") && filepath.Base(dir) != ".git" && Exists(filepath.Join(dir, "HEAD")) && IsDir(filepath.Join(dir, "objects"))
}

var worktreeSetting = lazy.Regexp(`(?m)^\tworktree = (\.\..*)$`)

// submoduleOf returns the checkout that a submodule's git directory names, as git writes it, or "".
func submoduleOf(gitDir string) string {
	config, _ := ReadFile(filepath.Join(gitDir, "config")) // without one, it names none
	match := worktreeSetting().FindSubmatch(config)
	if match == nil {
		return ""
	}
	return filepath.Join(gitDir, string(match[1]))
}

// realLink gives "" for a link that leads nowhere.
func realLink(file, label string) string {
	path := GitLink(file, label)
	if path != "" {
		path, _ = filepath.EvalSymlinks(path)
	}
	return path
}

// Branch returns the one that is checked out, or "" if there is none or it cannot be told without git.
func (c Checkout) Branch() string {
	if c.GitDir == "" {
		return ""
	}
	head, _ := ReadFile(filepath.Join(c.GitDir, "HEAD")) // without one, there is no branch
	branch, isOnOne := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if !isOnOne || branch == ".invalid" { // which stands for one in a reftable
		return ""
	}
	return branch
}

// InRepository gives a path in a worktree as the same path in its repository, and any other as it is.
func (c Checkout) InRepository(path string) string {
	if !IsWithin(c.Top, path) {
		return path
	}
	return filepath.Join(c.Repository, strings.TrimPrefix(path, c.Top))
}

// InRepository is that of whichever checkout an absolute path is in, once its links are resolved.
func InRepository(path string) string { return CheckoutOf(path).InRepository(Real(path)) }
