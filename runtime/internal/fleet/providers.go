package fleet

import (
	"context"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// Providers lists a machine's. A worker's are as it last gave them.
func (f *Fleet) Providers(worker string) ([]record.Provider, error) {
	if MachineNamed(worker) == "" {
		return f.Local.Catalog.List(), nil
	}
	_, all, err := f.Workers.Find(worker)
	return append([]record.Provider{}, all...), err
}

// Provider gives the default one for "". Of a worker's, it knows only the record.
func (f *Fleet) Provider(worker, name string) (providers.Provider, error) {
	if worker == "" {
		return f.Local.Catalog.Find(name)
	}
	all, err := f.Providers(worker)
	if err != nil {
		return providers.Provider{}, record.Unsupported.Errorf("worker %s has been removed", worker)
	}
	var names []string
	for _, p := range all {
		if p.Name == name || name == "" && p.Default {
			return providers.Provider{Provider: p}, nil
		}
		names = append(names, p.Name)
	}
	return providers.Provider{}, record.UnknownProvider.Errorf(
		"worker %s has no provider %.100q: use one of %s, or add it to that machine's configuration", worker, name, strings.Join(names, ", "))
}

// Models starts a provider to ask for them.
func (f *Fleet) Models(ctx context.Context, worker, name string) ([]record.Model, error) {
	worker = MachineNamed(worker)
	if err := f.Reach(worker); err != nil {
		return nil, err
	}
	return machine.Run(ctx, f.Machine(worker), machine.Models{Provider: name}, machine.With{})
}
