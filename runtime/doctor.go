package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/trial"
)

const (
	// maxTrials is how many providers are tried at once. One can take half a gigabyte.
	maxTrials = 4
	// maxProblem is how much of a provider's own account of a failure is kept, in bytes.
	maxProblem = 2 << 10
)

// Diagnosis is what [Diagnose] found of one provider. Problem and Stderr have the provider's own text.
type Diagnosis struct {
	record.Provider
	// Status is "ready", "logged_out", "failed" or "not_installed". A provider that is
	// ready has completed a handshake: only a prompt shows whether its credentials work.
	Status string `json:"status"`
	// OK is false if it is installed and not ready, or missing although named, configured or the default.
	OK            bool   `json:"ok"`
	Version       string `json:"version,omitempty"`
	TestedVersion string `json:"tested_version,omitempty"`
	Problem       string `json:"problem,omitempty"`
	Stderr        string `json:"stderr,omitempty"` // its end
	// Advice is what a person can do, most likely first.
	Advice []string `json:"advice,omitempty"`
	// Enforcement is the machine's, and so is the same for every provider.
	Enforcement Enforcement `json:"enforcement"`
}

// Diagnose tries the provider that has this name, or for "" all of them. It needs no daemon.
// Each is launched as for a session, in a temporary directory, and is sent no prompt.
func Diagnose(ctx context.Context, config Config, name string) ([]Diagnosis, error) {
	if !initialized.Load() {
		return nil, errNoInit
	}
	if err := errors.Join(config.complete(), config.Worker.Check()); err != nil {
		return nil, err
	}
	catalog, err := newCatalog(config.Settings)
	if err != nil {
		return nil, err
	}
	if _, err := catalog.Find(name); err != nil {
		return nil, err
	}
	var (
		listed    = slices.DeleteFunc(catalog.List(), func(p record.Provider) bool { return name != "" && p.Name != name })
		diagnoses = make([]Diagnosis, len(listed))
		errs      = make([]error, len(listed))
		slots     = make(chan struct{}, maxTrials)
		trials    sync.WaitGroup
	)
	for i, described := range listed {
		p, _ := catalog.Find(described.Name) // it was just listed
		p.Provider = described
		if !p.Available {
			_, configured := config.Providers[p.Name]
			diagnoses[i] = missing(p, name != "" || configured || p.Default)
			continue
		}
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		trials.Go(func() {
			defer func() { <-slots }()
			diagnoses[i], errs[i] = try(ctx, p, config.Limits)
		})
	}
	trials.Wait()
	if err := errors.Join(append(errs, ctx.Err())...); err != nil {
		return nil, err
	}
	enforcement := CheckEnforcement()
	for i := range diagnoses {
		diagnoses[i].addEnforcement(enforcement)
	}
	return diagnoses, nil
}

// addEnforcement fails a provider whose new threads would all be refused.
func (d *Diagnosis) addEnforcement(e Enforcement) {
	d.Enforcement = e
	if d.Mode != record.ModeAuto || e.Sandbox.Enforced {
		return
	}
	if d.OK {
		d.OK = false
		d.Status = "failed"
		d.Problem = "its mode is auto, which needs a sandbox, and " + e.Sandbox.Problem
	}
	d.advise("Until there can be a sandbox, give it another mode than auto under [providers.%s].", d.Name)
}

func missing(p providers.Provider, wanted bool) Diagnosis {
	d := Diagnosis{Provider: p.Provider, Status: "not_installed", OK: !wanted, TestedVersion: p.Tested}
	d.Problem = fmt.Sprintf("the program %q was not found", p.Program[0])
	d.advise("Install it: %s", p.Install)
	d.advise("It needs %s.", p.Needs)
	d.advise("If it is installed, put it on the PATH, or give its full path as command under [providers.%s].", p.Name)
	return d
}

func try(ctx context.Context, p providers.Provider, limits Limits) (Diagnosis, error) {
	result, err := trial.Run(ctx, p, limits.ofTrials())
	d := Diagnosis{Provider: p.Provider, Version: result.Version, TestedVersion: p.Tested, Stderr: result.Stderr}
	switch {
	case result.Err != nil:
		d.Status = "failed"
		d.Problem = record.Cut(result.Err.Error(), maxProblem)
		d.advise("It needs %s.", p.Needs)
		d.advise("If it wants you to log in: %s", p.Login)
		if p.Tested != "" && p.Tested != d.Version {
			d.advise("To get the version that Reeve is tested with: %s", p.Install+"@"+p.Tested)
		}
		d.advise("Run %s by itself, to see whether it works without Reeve.", strings.Join(p.Program, " "))
	case result.LoggedOut:
		d.Status = "logged_out"
		d.Problem = "it starts, but says that it has no credentials"
		d.advise("Log in: %s", p.Login)
	default:
		d.Status = "ready"
		d.OK = true
	}
	return d, err
}

// advise says nothing of what is not known.
func (d *Diagnosis) advise(format, what string) {
	if what != "" {
		d.Advice = append(d.Advice, fmt.Sprintf(format, what))
	}
}
