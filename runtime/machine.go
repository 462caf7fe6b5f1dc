package runtime

import (
	"fmt"
	"os"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
)

func newCatalog(config Settings) (*providers.Catalog, error) {
	entries := make(map[string]providers.Entry, len(config.Providers))
	for name, p := range config.Providers {
		entries[name] = providers.Entry(p)
	}
	catalog, err := providers.NewCatalog(entries, config.DefaultProvider, os.Environ(), []string{process.Self, demoArgument})
	if err != nil {
		return nil, fmt.Errorf("in the configuration, %w", err)
	}
	return catalog, nil
}

// newMachine is this one, for a daemon or a worker.
func newMachine(dir datadir.Dir, settings Settings, catalog *providers.Catalog, its *shims.Shims) machine.Config {
	limits := settings.Limits
	config := machine.Config{
		Dir: dir, Catalog: catalog, Shims: its, Version: Version(), MaxLine: limits.MaxLineBytes, Sessions: limits.ofSessions(), Trials: limits.ofTrials(),
	}
	for _, p := range settings.Projects {
		config.Projects = append(config.Projects, machine.Project(p))
	}
	return config
}
