// Package providers says which providers there are, how each is launched, and
// which codec speaks to it. It starts no process itself.
package providers

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// Demo is the name of the scripted provider that Reeve carries within itself.
const Demo = "demo"

// Entry is what the configuration says of one provider.
type Entry struct {
	Protocol string
	Command  []string
	Args     []string
	Env      map[string]string
	Model    string
	Mode     record.Mode
	Writable []string
	Hosts    []string
}

// Provider is a provider that can be launched.
type Provider struct {
	record.Provider
	SetUp
	Program []string // the start of Command, without the arguments that make it speak its protocol
	Command []string
	Env     []string // all of it, but for what each launch adds
	profile profile.Profile

	writable, hosts, configured []string // as in Recipe
}

// installed reports whether the program is where the provider's own PATH would find it.
func (p Provider) installed() bool {
	_, err := process.FindProgram(process.Spec{Command: p.Command, Env: p.Env})
	return err == nil
}

// Catalog is the built-in providers and the configured ones.
type Catalog struct {
	providers []Provider
	preferred string
}

// NewCatalog lays entries over the built-in providers. Providers get environ,
// less Reeve's own variables, and the demo is run by demoCommand.
func NewCatalog(entries map[string]Entry, preferred string, environ, demoCommand []string) (*Catalog, error) {
	environ = slices.DeleteFunc(slices.Clone(environ), func(entry string) bool { return process.NameStartsWith(entry, "REEVE_") })
	all := append(slices.Clone(presets),
		preset{name: Demo, protocol: "acp", program: demoCommand[0], args: demoCommand[1:]})
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if !slices.ContainsFunc(all, func(p preset) bool { return p.name == name }) {
			all = slices.Insert(all, len(all)-1, preset{name: name})
		}
	}
	c := &Catalog{preferred: preferred}
	for _, base := range all {
		p, err := base.with(entries[base.name], environ)
		if err != nil {
			return nil, fmt.Errorf("providers.%s: %w", base.name, err)
		}
		c.providers = append(c.providers, p)
	}
	if _, err := c.Find(preferred); err != nil {
		return nil, fmt.Errorf("default_provider: %w", err)
	}
	return c, nil
}

func (base preset) with(entry Entry, environ []string) (Provider, error) {
	p := Provider{SetUp: base.SetUp, Provider: record.Provider{
		Name: base.name, Protocol: cmp.Or(entry.Protocol, base.protocol), Model: entry.Model, Mode: entry.Mode,
		BuiltIn: base.program != "", AsksVerified: base.Tested != "" || base.name == Demo,
	}}
	program := entry.Command
	if len(program) == 0 {
		program = []string{base.program}
	}
	switch {
	case protocols[p.Protocol].newCodec == nil:
		return p, fmt.Errorf("protocol is %q, and must be one of: %s", p.Protocol, strings.Join(slices.Sorted(maps.Keys(protocols)), ", "))
	case p.BuiltIn && p.Protocol != base.protocol:
		return p, fmt.Errorf("this built-in provider speaks %s: remove protocol, or choose another name", base.protocol)
	case program[0] == "":
		return p, fmt.Errorf("command is missing: give the program and its arguments, such as [%q, \"--acp\"]", base.name)
	}
	if err := cmp.Or(process.CheckProgram(program[0]), cmp.Or(p.Mode, record.ModeAsk).Check()); err != nil {
		return p, err
	}
	p.Program = program
	p.Command = slices.Concat(program, base.args, entry.Args)
	p.Env = slices.Clone(environ)
	p.configured = slices.Sorted(maps.Keys(entry.Env))
	for _, key := range p.configured {
		p.Env = append(p.Env, key+"="+entry.Env[key])
	}
	p.Env = append(p.Env, exemptLoopback(func(key string) string { return process.Getenv(p.Env, key) })...)
	p.profile = profileOf(p.Name, p.Protocol)
	p.Features = p.profile.Features
	p.Efforts = p.profile.Efforts
	err := p.addNeeds(entry)
	return p, err
}

func (p *Provider) addNeeds(entry Entry) error {
	for _, path := range entry.Writable {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("writable has %q: give a full path, or one that begins with ~/", path)
		}
		p.writable = append(p.writable, filepath.Clean(path))
	}
	for _, given := range entry.Hosts {
		host, err := consent.CheckHost(given)
		if err != nil {
			return fmt.Errorf("hosts has %q: %w", given, err)
		}
		p.hosts = append(p.hosts, host)
	}
	return nil
}

// Find returns the provider that has this name, or the default one for "".
func (c *Catalog) Find(name string) (Provider, error) {
	name = cmp.Or(name, c.preferred)
	names := make([]string, len(c.providers))
	for i, p := range c.providers {
		// The demo is the last, and always there.
		if p.Name == name || name == "" && (p.installed() || p.Name == Demo) {
			return p, nil
		}
		names[i] = p.Name
	}
	return Provider{}, record.UnknownProvider.Errorf(
		"there is no provider %q: use one of %s, or add [providers.%s] to the configuration", name, strings.Join(names, ", "), name)
}

// Projects returns what each provider would load from dir, if it has any programs there.
func (c *Catalog) Projects(dir string) (projects []record.Project) {
	for _, p := range c.providers {
		if project := p.Project(dir); len(project.Programs) > 0 {
			projects = append(projects, project)
		}
	}
	return projects
}

// List describes every provider, as it is installed now.
func (c *Catalog) List() []record.Provider {
	preferred, _ := c.Find("") // NewCatalog has checked that there is one
	list := make([]record.Provider, len(c.providers))
	for i, p := range c.providers {
		list[i] = p.Provider
		list[i].Available = p.installed()
		list[i].Default = p.Name == preferred.Name
	}
	return list
}
