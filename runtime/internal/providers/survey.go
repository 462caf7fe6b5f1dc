package providers

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/confine"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

// Survey looks at what one of the provider's processes would read if it started in dir now.
// It does not know what a person has decided about the project.
func (p Provider) Survey(dir, conversation string, env []string) provider.Findings {
	p.Env = slices.Concat(p.Env, env)
	found := provider.Findings{Project: p.Project(dir), Inputs: p.stampInputs(dir), Dir: disk.InRepository(dir), CanForbidWrites: confine.CheckNoWrites() == nil}
	if p.profile.LastPrompt != nil && conversation != "" {
		found.LastPrompt = p.profile.LastPrompt(p.place(dir), conversation)
	}
	// One that holds the whole home is of dotfiles, and no project's.
	if in := disk.CheckoutOf(dir); disk.IsCheckout(in.Top) && !disk.IsWithin(in.Top, disk.Real(p.place(dir).Home())) {
		found.Checkout = in.Top
		found.Repository = in.Repository
		found.Branch = in.Branch()
	}
	return found
}

// stampInputs goes by sizes and times, so that it never opens a file of credentials.
func (p Provider) stampInputs(dir string) string {
	var paths []string
	if p.profile.Inputs != nil {
		paths = p.profile.Inputs(p.place(dir))
	}
	if program, err := process.FindProgram(process.Spec{Command: p.Command, Env: p.Env, Dir: dir}); err == nil {
		paths = append(paths, program)
	}
	stamp := sha256.New()
	_, _ = fmt.Fprintf(stamp, "%q\n", p.Recipe()) // a process may have been launched under another daemon's
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			_, _ = fmt.Fprintf(stamp, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano()) // a hash does not fail
		}
	}
	return fmt.Sprintf("%x", stamp.Sum(nil))
}
