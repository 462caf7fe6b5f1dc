package providers

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// Recipe is all that a shim is told of a provider. It is plain data.
type Recipe struct {
	Name, Protocol string
	Command, Env   []string
	Purpose        Purpose
}

// Launch is how to start one of a provider's processes, and how to speak to it.
type Launch struct {
	Command []string
	Env     []string
	Codec   provider.Codec
}

// Recipe returns that of a session.
func (p Provider) Recipe() Recipe {
	return Recipe{Name: p.Name, Protocol: p.Protocol, Command: p.Command, Env: p.Env}
}

// Prepare returns the launch of the process that will be given this Open.
// Any file that the process needs of Reeve is put in dataDir.
func (r Recipe) Prepare(open provider.Open, dataDir string) (Launch, error) {
	at := placeOf(r.Env, open.Cwd, dataDir)
	its := profileOf(r.Name, r.Protocol)
	codec := protocols[r.Protocol].newCodec()
	if its.Codec != nil {
		codec = its.Codec(at, open)
	}
	launch := Launch{Command: r.Command, Env: r.Env, Codec: r.Purpose.adapt(tapped(codec, open, dataDir))}
	if its.Launch == nil {
		return launch, nil
	}
	args, env, err := its.Launch(at, open)
	if r.Purpose != ForVersion {
		launch.Command = slices.Concat(launch.Command, args)
	}
	launch.Env = slices.Concat(launch.Env, env)
	return launch, err
}

func profileOf(name, protocol string) profile.Profile {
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
