package providers

import (
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// TrustDirectory returns the directory under which decisions about dir's project are kept.
func TrustDirectory(dir string) string { return disk.CheckoutOf(dir).Repository }

// Project returns what the provider would run from dir's project, or allow unasked.
func (p Provider) Project(dir string) record.Project {
	at := p.place(dir)
	in := disk.CheckoutOf(dir)
	checkout := in.Top
	project := record.Project{Trust: record.Trust{Directory: in.Repository}, Provider: p.Name}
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
		text, err := disk.ReadFile(script)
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
