package providers

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// This file gives a confined process the stand-in for its own folder.

// addMirror returns the variable that leads the process there.
func (c *confinement) addMirror(launch *Launch) (env []string, _ error) {
	m := c.needs.Mirror
	if m.Of == "" {
		return nil, nil
	}
	m.Linked = slices.Concat(m.Linked, entriesNamedIn(c.settings), profile.NamesIn(m.Of, "*.[mM][dD]"))
	dir := filepath.Join(c.folder, "own")
	c.Writable = append(c.Writable, dir)
	for _, name := range m.Shared {
		c.Writable = append(c.Writable, filepath.Join(m.Of, name))
	}
	whole, within := widen(m)
	logins, err := scratch.Mirror(whole, dir)
	if err != nil {
		return nil, fmt.Errorf("making a private stand-in for %s: %w", m.Of, err)
	}
	launch.Logins = logins
	launch.Codec = unmirrored{launch.Codec, strings.NewReplacer(dir, whole.Of)}
	return []string{m.Variable + "=" + filepath.Join(dir, within)}, nil
}

// unmirrored has a provider's complaints name the user's own files. The mirror is gone by the time that they are read.
type unmirrored struct {
	provider.Codec
	paths *strings.Replacer
}

func (c unmirrored) Decode(line []byte) (provider.Step, error) {
	step, err := c.Codec.Decode(line)
	for i, event := range step.Events {
		switch fact := event.Fact.(type) {
		case provider.Notice:
			fact.Text = c.paths.Replace(fact.Text)
			step.Events[i].Fact = fact
		case provider.Broken:
			fact.Error = c.paths.Replace(fact.Error)
			step.Events[i].Fact = fact
		}
	}
	return step, err
}

// relativePath finds what settings may name from their own folder, such as "./prompt.txt", "scripts/check" or "../../kit".
var relativePath = lazy.Regexp(`["'](?:\./)?(\w[\w.-]*)/|["'](?:\./)?(\w[\w.-]*\.\w+)["']|["'](\.\./[^"'\n]+)["']`)

func entriesNamedIn(settings string) (names []string) {
	for _, match := range relativePath().FindAllStringSubmatch(settings, -1) {
		names = append(names, match[1]+match[2]+match[3])
	}
	return names
}

// widen returns the mirror of a folder far enough above to have all that is linked, and the path of the provider's own within that.
func widen(m profile.Mirror) (whole profile.Mirror, within string) {
	own, _ := filepath.Abs(m.Of) // the process would not start either
	whole = profile.Mirror{Of: own, Copied: map[string]string{}}
	for _, name := range m.Linked {
		for !disk.IsWithin(whole.Of, filepath.Join(own, name)) {
			whole.Of = filepath.Dir(whole.Of)
		}
	}
	moved := func(name string) string {
		return filepath.Join(".", strings.TrimPrefix(filepath.Join(own, name), whole.Of))
	}
	allMoved := func(names []string) (paths []string) {
		for _, name := range names {
			paths = append(paths, moved(name))
		}
		return paths
	}
	whole.Linked = allMoved(m.Linked)
	whole.Shared = allMoved(m.Shared)
	whole.Logins = allMoved(m.Logins)
	for name, from := range m.Copied {
		whole.Copied[moved(name)] = from
	}
	return whole, moved(".")
}
