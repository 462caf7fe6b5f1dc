package providers

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/confine"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/examine"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// Recipe is all that a shim is told of a provider. It is plain data.
type Recipe struct {
	Name, Protocol string
	Command, Env   []string
	Purpose        Purpose
	// These are from the configuration, for when it is confined. Configured names the variables that are set there.
	Writable, Hosts, Configured []string
	// Bubblewrap is found on the daemon's PATH, which need not be the provider's.
	Bubblewrap string
}

// Launch is how to start one of a provider's processes, and how to speak to it.
type Launch struct {
	Command  []string
	Env      []string
	Codec    provider.Codec
	Examiner *examine.Examiner

	// The rest are for one that is confined.
	plan     confine.Plan
	Confined confine.Launch // once WithCommand has been called
	Hosts    []string       // that it reaches without asking
	Logins   []*scratch.Login
}

// Recipe returns that of a session.
func (p Provider) Recipe() Recipe {
	return Recipe{
		Name: p.Name, Protocol: p.Protocol, Command: p.Command, Env: p.Env,
		Writable: p.writable, Hosts: p.hosts, Configured: p.configured, Bubblewrap: confine.FindBubblewrap(),
	}
}

// Prepare returns the launch of the process that will be given this Open.
// Any file that the process needs of Reeve is put in the data directory.
func (r Recipe) Prepare(open provider.Open, data datadir.Dir) (Launch, error) {
	r = r.withEnv(open.Env)
	isConfined := open.Confinement != record.Confinement{}
	at := placeOf(r.Env, open.Cwd, string(data))
	if isConfined {
		at.DataDir = filepath.Join(data.Scratch(open.Session), keptFolder)
	}
	its := profileOf(r.Name, r.Protocol)
	codec := protocols[r.Protocol].newCodec()
	if its.Codec != nil {
		codec = its.Codec(at, open)
	}
	examiner := r.Examiner(open.Cwd, data)
	launch := Launch{Command: r.Command, Codec: examiner.Wrap(r.Purpose.adapt(tapped(codec, open, string(data)))), Examiner: examiner}
	var args, env []string
	if its.Launch != nil {
		var err error
		args, env, err = its.Launch(at, open)
		if err != nil {
			return launch, err
		}
	}
	if r.Purpose != ForVersion {
		launch.Command = slices.Concat(launch.Command, args)
	}
	if isConfined {
		err := r.confine(&launch, open, data, env)
		return launch, err
	}
	launch.Env = slices.Concat(r.Env, env)
	return launch, nil
}

// Examiner returns that of a session in a directory.
func (r Recipe) Examiner(dir string, data datadir.Dir) *examine.Examiner {
	return examine.New(dir, examine.Protected{Names: settingsNames, Folders: append(providersFiles(placeOf(r.Env, dir, "")), data.Whole())})
}

// withEnv adds a thread's own variables.
func (r Recipe) withEnv(env []string) Recipe {
	r.Env = slices.Concat(r.Env, env)
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		r.Configured = append(slices.Clip(r.Configured), name)
	}
	return r
}

// WithCommand returns the launch of one process, which is the provider's or runs as that would.
func (l Launch) WithCommand(command []string, dir string) (_ Launch, err error) {
	l.Command = command
	if l.plan.Confinement == (record.Confinement{}) {
		return l, nil
	}
	plan := l.plan
	if dir != plan.Dir && !plan.NoWrites { // a project's setup may be above the thread's directory
		plan.Writable = append(slices.Clip(plan.Writable), dir)
		for _, name := range settingsNames {
			plan.Protected = append(slices.Clip(plan.Protected), filepath.Join(dir, name))
		}
	}
	plan.Dir = dir
	l.Confined, err = plan.Wrap(command)
	l.Command = l.Confined.Command
	return l, err
}

func profileOf(name, protocol string) profile.Profile {
	if name == Demo {
		return profile.Profile{} // it has none of the features that ACP can carry
	}
	for _, p := range presets {
		if p.name == name && p.profile != nil {
			return *p.profile
		}
	}
	return protocols[protocol].profile
}

func (p Provider) place(dir string) profile.Place { return placeOf(p.Env, dir, "") }

func placeOf(env []string, dir, dataDir string) profile.Place {
	return profile.Place{Dir: dir, DataDir: dataDir, Getenv: func(key string) string { return process.Getenv(env, key) }}
}
