// Package profile describes how a provider meets the machine: how one process is launched,
// and which files it reads. It names no provider.
package profile

import (
	"path/filepath"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// Profile is one provider's. Any function may be nil.
type Profile struct {
	// Launch returns what to add to the command and to the environment of the process that will be given this Open.
	Launch func(Place, provider.Open) (args, env []string, _ error)
	// Codec returns that process's codec, in place of its protocol's, where it must know how the process was launched.
	Codec func(Place, provider.Open) provider.Codec
	// Programs lists what the project would have the provider run, or allow unasked, if Open.Trusted were set.
	Programs func(Place) []Program
	// Inputs lists the files that a process reads as it starts: settings, logins and instructions. They need not exist.
	// An idle process is replaced once one has changed, so those that the provider itself keeps writing are left out.
	Inputs func(Place) []string
	// LastPrompt says when a conversation was last added to, by any process, or gives zero if that cannot be told.
	// A write that lags behind its turn must not count as later than the turn's end.
	LastPrompt func(at Place, conversation string) time.Time
	// Own lists the user's files and folders that hold its settings and its login. They are hidden from any other provider that is confined.
	Own func(Place) []string
	// Needs says what a confined process must still have.
	Needs func(Place, Scratch) Needs

	// Features lists what it can do, and Efforts those that any of its models take, if they are known beforehand.
	Features []record.Feature
	Efforts  []string
	// Conversations lists the person's own in the directory, from its files. Without it, one that has FeatureImport is asked through its codec.
	Conversations func(Place) ([]record.Conversation, error)
	// Terminal returns the arguments with which its program opens a conversation for a person. It goes with FeatureHandoff.
	Terminal func(conversation, model, effort string) []string
}

// Place is where a process runs.
type Place struct {
	Dir     string
	DataDir string // for any file that the process needs of Reeve
	Getenv  func(string) string
}

// Home returns a path in the process's home directory.
func (p Place) Home(names ...string) string {
	home := p.Getenv("HOME")
	if home == "" {
		home = p.Getenv("USERPROFILE")
	}
	return filepath.Join(home, filepath.Join(names...))
}

// Upwards lists the directory and every one above it, nearest first.
func (p Place) Upwards() (dirs []string) {
	dir, err := filepath.EvalSymlinks(p.Dir) // the process sees where it really is
	if err != nil {
		dir = p.Dir
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return append(dirs, dir)
}

// ProjectDirs is Upwards as far as the top of the git repository, or all of it outside one.
func (p Place) ProjectDirs() []string {
	dirs := p.Upwards()
	for i, dir := range dirs {
		if disk.IsCheckout(dir) {
			return dirs[:i+1]
		}
	}
	return dirs
}
