package git

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// setting is one line of git's configuration.
type setting struct{ scope, key, value string }

// isPersons reports whether the setting comes from where no agent writes. An included file has its includer's scope.
func (s setting) isPersons() bool {
	return s.scope == "system" || s.scope == "global" || s.scope == "command"
}

// split takes a key such as filter.lfs.clean apart. The name may be empty, or have dots.
func (s setting) split() (section, name, variable string) {
	section, rest, _ := strings.Cut(s.key, ".")
	dot := strings.LastIndex(rest, ".")
	return section, rest[:max(dot, 0)], rest[dot+1:]
}

// address is a path, or a URL that means nothing to a shell: git-lfs gives its path to ssh unquoted.
const address = `(/.*|file:///.*|([\w@:/.~+=\[\]-]|%20|%40)+)`

// harmless matches, as key=value, what is taken from a repository's configuration.
// No pattern matches a newline, which git-lfs would read as the start of another setting.
var harmless = sync.OnceValue(func() *regexp.Regexp { // or every shim would pay for it
	return regexp.MustCompile(`^(` + strings.Join([]string{
		`extensions\.\w+=.*`,
		`core\.(repositoryformatversion|bare|sharedrepository|logallrefupdates)=.*`,
		`core\.(filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol|safecrlf|excludesfile|attributesfile)=.*`,
		`(core\.sparsecheckout|core\.sparsecheckoutcone|index\.sparse)=.*`,
		`user\.(name|email)=.*`,
		`remote\.[^=]+\.(promisor|partialclonefilter)=.*`,
		`(remote\.[^=]+\.(url|lfsurl)|branch\.[^=]+\.remote|remote\.lfsdefault|lfs\.url)=` + address,
		`lfs\.(storage|fetchinclude|fetchexclude|[^=]+\.access)=.*`,
		`filter\.[^=]+\.required=true`,
		// What git lfs install --local writes, with or without --skip-smudge.
		`filter\.lfs\.(clean=git-lfs clean( --)? %f|smudge=git-lfs smudge( --skip)?( --)? %f|process=git-lfs filter-process( --skip)?)`,
	}, "|") + `)$`)
})

// chooseSettings returns what stands in for the repository's configuration, and the names of the filters that it refuses.
// A filter or merge driver that is left out must fail where it is needed: to skip it would store or check out the wrong bytes.
func chooseSettings(all []setting) (kept []setting, refused []string) {
	persons := map[string]string{}
	for _, s := range all {
		if s.isPersons() {
			persons[s.key] = s.value
		}
	}
	var disabled []setting
	for _, s := range all {
		section, name, variable := s.split()
		value, isSetByPerson := persons[s.key]
		switch {
		case section == "hook" && variable == "event" && s.isPersons(): // core.hooksPath does not stop these
			disabled = append(disabled, setting{key: "hook." + name + ".enabled", value: "false"})
		case s.isPersons():
		case s.key == "extensions.worktreeconfig": // git would read config.worktree for itself
		case strings.Contains(strings.ToLower(s.key), "customtransfer"): // git-lfs finds an agent's path anywhere in a key
		case harmless().MatchString(s.key+"="+s.value) && !strings.Contains(s.key, "="):
			kept = append(kept, s)
		case isSetByPerson && value == s.value:
		case section == "filter" && (variable == "clean" || variable == "smudge" || variable == "process"):
			refused = append(refused, name)
		case section == "lfs" && strings.HasPrefix(name, "extension."):
			refused = append(refused, "lfs")
		case section == "merge" && variable == "driver":
			disabled = append(disabled, setting{key: s.key, value: "false"}) // which is a conflict
		}
	}
	for _, name := range refused {
		// An empty process also hides clean and smudge.
		disabled = append(disabled, setting{key: "filter." + name + ".process"}, setting{key: "filter." + name + ".required", value: "true"})
	}
	return append(kept, disabled...), refused
}

// parseSettings reads the output of git config --list --show-scope -z.
func parseSettings(listing string) []setting {
	var all []setting
	fields := strings.Split(listing, "\x00")
	for ; len(fields) >= 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		all = append(all, setting{scope: fields[0], key: key, value: value})
	}
	return all
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func formatSettings(all []setting) []byte {
	var text []byte
	for _, s := range all {
		section, name, variable := s.split()
		if s.key != section+"."+variable {
			section += ` "` + escaper.Replace(name) + `"`
		}
		text = fmt.Appendf(text, "[%s]\n\t%s = \"%s\"\n", section, variable, escaper.Replace(s.value))
	}
	return text
}
