package providers

import (
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// TrustDirectory returns the directory under which decisions about dir's project are kept.
func TrustDirectory(dir string) string { return repositoryOf(checkoutOf(profile.Place{Dir: dir})) }

// Project returns what the provider would run from dir's project, or allow unasked.
func (p Provider) Project(dir string) record.Project {
	at := p.place(dir)
	checkout := checkoutOf(at)
	project := record.Project{Trust: record.Trust{Directory: repositoryOf(checkout)}, Provider: p.Name}
	if p.profile.Programs == nil {
		return project
	}
	// Paths count from the top of the checkout, so that a worktree has the digest of its repository.
	digest := sha256.New()
	for _, program := range p.profile.Programs(at) {
		project.Programs = append(project.Programs, record.Program{File: program.File, Text: strings.ToValidUTF8(program.Text, "\ufffd")})
		hashFile(digest, checkout, program.File, []byte(program.Text))
	}
	if len(project.Programs) == 0 {
		return project
	}
	for _, script := range scriptsOf(project.Programs, checkout, at.Upwards()[0]) {
		text, err := profile.ReadFile(script)
		if err != nil {
			text = []byte(err.Error())
		}
		hashFile(digest, checkout, script, text)
	}
	project.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return project
}

func hashFile(digest io.Writer, checkout, path string, text []byte) {
	if relative, err := filepath.Rel(checkout, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	_, _ = fmt.Fprintf(digest, "%q %q\n", path, text) // a hash does not fail
}

// checkoutOf returns the top of the git checkout that a place is in, or else its own directory.
func checkoutOf(at profile.Place) string {
	dirs := at.ProjectDirs()
	top := dirs[len(dirs)-1]
	if !profile.IsCheckout(top) {
		return dirs[0]
	}
	return top
}

// repositoryOf returns the checkout that a linked worktree was made from, and any other as it is.
// A .git file can name any repository, so that counts only if it names the worktree in turn.
func repositoryOf(checkout string) string {
	link := filepath.Join(checkout, ".git")
	private := realLink(link, "gitdir:")
	if private == "" || realLink(filepath.Join(private, "gitdir"), "") != link {
		return checkout
	}
	common := realLink(filepath.Join(private, "commondir"), "")
	if filepath.Dir(filepath.Dir(private)) != common {
		return checkout
	}
	return strings.TrimSuffix(common, string(filepath.Separator)+".git")
}

// realLink gives "" for a link that leads nowhere.
func realLink(file, label string) string {
	path := profile.GitLink(file, label)
	if path != "" {
		path, _ = filepath.EvalSymlinks(path)
	}
	return path
}
