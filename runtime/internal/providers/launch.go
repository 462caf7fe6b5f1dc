package providers

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// Launch is how to start one of a provider's processes, and how to speak to it.
type Launch struct {
	Command []string
	Env     []string
	Codec   provider.Codec
}

// Prepare returns the launch of the process that will be given this Open.
// Any file that the process needs of Reeve is put in dataDir.
func (p Provider) Prepare(open provider.Open, dataDir string) (Launch, error) {
	codec := protocols[p.Protocol].newCodec()
	if p.profile.Codec != nil {
		codec = p.profile.Codec(p.place(open.Cwd, dataDir), open)
	}
	launch := Launch{Command: p.Command, Env: p.Env, Codec: tapped(codec, open, dataDir)}
	if p.profile.Launch == nil {
		return launch, nil
	}
	args, env, err := p.profile.Launch(p.place(open.Cwd, dataDir), open)
	launch.Command = slices.Concat(launch.Command, args)
	launch.Env = slices.Concat(launch.Env, env)
	return launch, err
}

func (p Provider) place(dir, dataDir string) profile.Place {
	return profile.Place{Dir: dir, DataDir: dataDir, Getenv: func(key string) string { return process.Getenv(p.Env, key) }}
}
