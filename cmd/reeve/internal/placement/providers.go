package placement

import (
	"context"
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Providers lists a machine's. For auto it has only the names of those that any worker has installed.
func Providers(ctx context.Context, daemon *client.Client, machine string) ([]record.Provider, error) {
	if machine != record.AutoWorker {
		providers, err := daemon.ProvidersOn(ctx, machine)
		if err == nil && len(providers) == 0 { // even the demo is missing
			return nil, record.Unavailable.Errorf("worker %s has yet to join, so its providers are not known: start 'reeve worker run' there", machine)
		}
		return providers, err
	}
	workers, err := daemon.Workers(ctx)
	var providers []record.Provider
	for _, w := range workers {
		for _, name := range w.Providers {
			if !slices.ContainsFunc(providers, func(p record.Provider) bool { return p.Name == name }) {
				providers = append(providers, record.Provider{Name: name, Available: true})
			}
		}
	}
	return providers, err
}

// Provider returns the one with this name, or for "" the default.
func Provider(ctx context.Context, daemon *client.Client, worker, name string) (record.Provider, error) {
	providers, err := Providers(ctx, daemon, worker)
	if err != nil {
		return record.Provider{}, err
	}
	for _, p := range providers {
		if p.Name == name || name == "" && p.Default {
			return p, nil
		}
	}
	if name == "" {
		return record.Provider{}, record.UnknownProvider.Errorf("no provider is installed to be the default: %s lists those that you can name", providersListing(worker))
	}
	return record.Provider{}, record.UnknownProvider.Errorf("there is no provider %q: %s lists them", name, providersListing(worker))
}

// CheckInstalled finds a slip in the last name before any worktree is made.
func CheckInstalled(ctx context.Context, daemon *client.Client, machine string, names []string) error {
	known, err := Providers(ctx, daemon, machine)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(known, func(p record.Provider) bool { return p.Name == name && p.Available }) {
			return record.UnknownProvider.Errorf("no provider %q is installed: %s lists them", name, providersListing(machine))
		}
	}
	return nil
}

// providersListing is the command that lists a machine's, in quotes.
func providersListing(machine string) string {
	if machine == record.AutoWorker {
		return "'reeve worker ls'"
	}
	return fmt.Sprintf("'reeve providers%s'", workerArgument(machine))
}

func workerArgument(worker string) string {
	if worker == "" {
		return ""
	}
	return " --worker " + worker
}
