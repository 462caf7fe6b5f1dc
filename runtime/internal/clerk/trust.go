package clerk

import (
	"errors"
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// Projects returns the programs that each provider would load from a directory, and what has been decided about them.
func (c *Clerk) Projects(dir string) ([]record.Project, error) {
	dir, err := c.Fleet.FindDirectory("", dir)
	if err != nil {
		return nil, err
	}
	projects := []record.Project{}
	for _, project := range c.Fleet.Local.Catalog.Projects(dir) {
		decision, err := c.Store.Trust(project.Directory, project.Digest)
		if err != nil {
			return nil, err
		}
		project.Decision = decision
		projects = append(projects, project)
	}
	return projects, nil
}

// Trust allows the programs that a directory has now, and returns them.
func (c *Clerk) Trust(dir string, caller command.Caller) ([]record.Project, error) {
	projects, err := c.Projects(dir)
	if err != nil {
		return nil, err
	}
	for i := range projects {
		trust := &projects[i].Trust
		trust.Decision = record.Allow
		if err := c.Store.PutTrust(*trust); err != nil {
			return nil, err
		}
		if err := c.answerAlike(*trust, caller); err != nil {
			return nil, err
		}
	}
	return projects, nil
}

// ForgetTrust drops every decision about a directory's project, so that it is asked about again.
func (c *Clerk) ForgetTrust(dir string) error {
	found, err := c.Fleet.FindDirectory("", dir)
	switch {
	case err == nil:
		return c.Store.ForgetTrust(providers.TrustDirectory(found))
	case filepath.IsAbs(dir) && len(c.Fleet.Workers.List()) > 0: // it may be on one of those
		return c.Store.ForgetTrust(filepath.Clean(dir))
	}
	return err
}

// answerAlike gives a decision to every thread that is asking the same, so that a person is asked once.
func (c *Clerk) answerAlike(trust record.Trust, caller command.Caller) error {
	pending, err := c.Store.Requests("", record.Pending, persistence.Range{})
	if err != nil {
		return err
	}
	for _, r := range pending.Items {
		if r.Kind != record.RequestTrust || r.Cwd != trust.Directory || r.Digest != trust.Digest {
			continue
		}
		_, err := c.submitAnswer(r, record.Verdict{Decision: trust.Decision}, caller)
		if err != nil && !errors.Is(err, record.RequestClosed) && !errors.Is(err, record.NotFound) {
			return err
		}
	}
	return nil
}
