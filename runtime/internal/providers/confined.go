package providers

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/confine"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// This file works out what a confined process may touch.

// maxPorts is how many ports of this machine a sandbox has a way to, beside the proxy.
const maxPorts = 64

// caches are the folders in a home directory that tools must write to. In a sandbox, each is the repository's own.
var caches = []string{
	".cache", ".npm", ".bun/install/cache", ".yarn/berry", ".local/share/pnpm/store", "go/pkg",
	".cargo/registry", ".cargo/git", ".m2/repository", ".gradle/caches", ".gradle/daemon", ".gradle/wrapper", ".nuget/packages",
}

// confinement is one launch's, while it is being worked out.
type confinement struct {
	confine.Plan
	recipe  Recipe
	open    provider.Open
	at      profile.Place
	folder  string // the session's own
	scratch profile.Scratch
	needs   profile.Needs
	// settings is the text of all the user's own, in which the provider's hosts and variables are looked for.
	settings string
}

// keptFolder has what Reeve writes for a confined process to load.
const keptFolder = "kept"

// confine makes the folders that a process is given, and has the kernel confine its launch. added is what Reeve adds to its environment.
func (r Recipe) confine(launch *Launch, open provider.Open, data datadir.Dir, added []string) error {
	c := &confinement{recipe: r, open: open, at: placeOf(r.Env, open.Cwd, ""), folder: data.Scratch(open.Session)}
	c.Plan = confine.Plan{Confinement: open.Confinement, Dir: open.Cwd, Home: c.at.Home(), Replaced: map[string]string{}, Bubblewrap: r.Bubblewrap}
	program, err := process.FindProgram(process.Spec{Command: launch.Command, Env: r.Env})
	if err != nil {
		return err
	}
	command := slices.Concat([]string{program}, launch.Command[1:])
	if err := c.makeFolders(data); err != nil {
		return fmt.Errorf("making its private folders: %w", err)
	}
	c.addNeeds()
	c.hideSecrets(data)
	c.revealProgram(slices.Concat([]string{program}, r.Command[1:]))
	mirrorEnv, mirrorErr := c.addMirror(launch)
	if err := errors.Join(mirrorErr, c.addDirectory(), c.addWritable()); err != nil {
		return err
	}
	launch.Env = slices.Concat(c.environment(), added, c.redirections(), c.needs.Env, mirrorEnv)
	if c.Sandbox {
		launch.Hosts = c.ownHosts()
		c.Ports = portsOf(slices.Concat(launch.Hosts, open.LocalHosts))
	}
	launch.plan = c.Plan
	launch.Command = slices.Concat(command, c.needs.Args)
	return nil
}

func (c *confinement) makeFolders(data datadir.Dir) error {
	// What a read-only session has built must not be run by one that can write.
	cache, err := scratch.Cache(data.Caches(), fmt.Sprint(c.Confinement, disk.CheckoutOf(c.Dir).Repository))
	if err != nil {
		return err
	}
	temp := filepath.Join(c.folder, "tmp")
	c.Readable = append(c.Readable, filepath.Join(c.folder, keptFolder))
	if !c.Sandbox {
		c.scratch = profile.Scratch{Temp: temp, Cache: cache}
		c.Writable = append(c.Writable, temp, cache)
		return os.MkdirAll(temp, 0o700)
	}
	c.scratch = profile.Scratch{Temp: "/tmp", Cache: c.at.Home(".cache")}
	c.Replaced["/tmp"] = temp
	c.Replaced["/var/tmp"] = filepath.Join(c.folder, "var-tmp")
	for _, name := range caches {
		// One whose tool has never run here is left out, or its folders would be made in the person's home.
		if top, _, isNested := strings.Cut(name, "/"); !isNested || top == "go" || disk.IsDir(c.at.Home(filepath.Dir(name))) {
			c.Replaced[c.at.Home(name)] = filepath.Join(cache, strings.ReplaceAll(name, "/", "-"))
		}
	}
	for _, source := range c.Replaced {
		err = errors.Join(err, os.MkdirAll(source, 0o700))
	}
	return err
}

func (c *confinement) addNeeds() {
	if its := profileOf(c.recipe.Name, c.recipe.Protocol); its.Needs != nil {
		c.needs = its.Needs(c.at, c.scratch)
	}
	c.Hidden = append(c.Hidden, c.needs.Hidden...)
	c.Protected = append(c.Protected, c.needs.Protected...)
	c.Readable = append(c.Readable, c.needs.Readable...)
	for _, file := range c.needs.Settings {
		text, _ := disk.ReadFile(file) // most users have few of them
		c.settings += string(text) + "\n"
	}
}

// revealProgram keeps a private folder from hiding the provider, or what is on its PATH.
func (c *confinement) revealProgram(command []string) {
	for _, path := range slices.Concat(command, filepath.SplitList(c.at.Getenv("PATH"))) {
		if !filepath.IsAbs(path) || path == process.Self {
			continue
		}
		c.Readable = append(c.Readable, path)
		path = disk.Real(path)
		if packages, _, isPackage := strings.Cut(path, "/node_modules/"); isPackage {
			c.Readable = append(c.Readable, packages+"/node_modules")
		}
		if prefix, _, isInstalled := strings.Cut(path+"/", "/bin/"); isInstalled {
			c.Readable = append(c.Readable, prefix+"/lib", prefix+"/libexec", prefix+"/share")
		}
	}
}

func (c *confinement) addWritable() error {
	for _, dir := range c.needs.Writable {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	for _, path := range c.recipe.Writable {
		if !disk.Exists(path) {
			return fmt.Errorf("writable under [providers.%s] has %s, which does not exist: create it, or take it out", c.recipe.Name, path)
		}
	}
	c.Writable = slices.Concat(c.Writable, c.needs.Writable, c.recipe.Writable)
	return nil
}

// portsOf lists the addresses in a sandbox that stand for those of these hosts which are on this machine.
func portsOf(hosts []string) (addresses []string) {
	for _, host := range hosts {
		name, port := consent.SplitHost(host)
		if name == "localhost" {
			host = "127.0.0.1:" + port
		}
		if port != "" && consent.IsLoopback(name) && !slices.Contains(addresses, host) && len(addresses) < maxPorts {
			addresses = append(addresses, host)
		}
	}
	return addresses
}
