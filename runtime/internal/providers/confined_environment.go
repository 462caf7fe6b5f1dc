package providers

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/runtime/internal/confine"
)

// This file is a confined process's variables, and the hosts that they and its settings name.

// commonVariables are those that any tool may need, and that hold no secret. A final * stands for any ending.
var commonVariables = strings.Fields(`
	PATH HOME USER LOGNAME SHELL TERM LANG LANGUAGE LC_* TZ CI NO_COLOR XDG_CONFIG_HOME XDG_DATA_HOME XDG_CONFIG_DIRS XDG_DATA_DIRS
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM
	GOROOT GOFLAGS GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB GOTOOLCHAIN CGO_ENABLED CC CXX PKG_CONFIG_PATH LD_LIBRARY_PATH
	JAVA_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN NVM_DIR VOLTA_HOME PYENV_ROOT PYENV_VERSION RBENV_ROOT ASDF_DIR VIRTUAL_ENV CONDA_PREFIX
	npm_config_registry NPM_CONFIG_REGISTRY npm_config_offline PIP_INDEX_URL NODE_PATH NODE_OPTIONS`)

// environment returns as much of the daemon's as the process is given.
func (c *confinement) environment() []string {
	if !c.Sandbox {
		return c.recipe.Env
	}
	patterns := slices.Concat(commonVariables, c.needs.Variables, c.recipe.Configured)
	named := variableName().FindAllString(c.settings+"\n"+strings.Join(c.ownVariables(), "\n"), -1)
	return slices.DeleteFunc(slices.Clone(c.recipe.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !matchesAny(patterns, name) && !slices.Contains(named, name)
	})
}

var variableName = lazy.Regexp(`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b`)

func (c *confinement) ownVariables() []string {
	patterns := slices.Concat(c.needs.Variables, c.recipe.Configured)
	return slices.DeleteFunc(slices.Clone(c.recipe.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !matchesAny(patterns, name)
	})
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		start, isOpen := strings.CutSuffix(pattern, "*")
		return name == pattern || isOpen && strings.HasPrefix(name, start)
	})
}

// redirections lead tools to where they can write, and to the way out.
func (c *confinement) redirections() []string {
	temp, cache := c.scratch.Temp, c.scratch.Cache
	env := []string{
		"TMPDIR=" + temp, "XDG_STATE_HOME=" + filepath.Join(temp, ".state"), "XDG_CACHE_HOME=" + cache,
		"npm_config_cache=" + filepath.Join(cache, "npm"), "GOCACHE=" + filepath.Join(cache, "go-build"),
	}
	if !c.Sandbox {
		return env
	}
	env = append(env, "GOMODCACHE="+filepath.Join(cache, "go-mod"), "NODE_USE_ENV_PROXY=1")
	env = append(env, "GIT_CONFIG_PARAMETERS='commit.gpgsign=false' 'tag.gpgsign=false'") // the person's keys are out of reach
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env = append(env, name+"=http://"+confine.ProxyAddress, strings.ToLower(name)+"=http://"+confine.ProxyAddress)
	}
	// Loopback is the sandbox's own, where the agent's servers are.
	return append(env, exemptLoopback(func(string) string { return "" })...)
}

// endpoint finds a model's address in any of the formats that settings have.
var endpoint = lazy.Regexp(`(?i)(?:base_?url|api_?base|endpoint)["']?\s*[:=]\s*["']?(https?://[^\s"',]+)`)

// ownHosts lists those that the process reaches without asking.
func (c *confinement) ownHosts() []string {
	hosts := slices.Concat(c.needs.Hosts, c.recipe.Hosts)
	addresses := []string{c.open.Tools.URL}
	for _, match := range endpoint().FindAllStringSubmatch(c.settings+"\n"+strings.Join(c.ownVariables(), "\n"), -1) {
		addresses = append(addresses, match[1])
	}
	for _, address := range addresses {
		if host, err := consent.CheckHost(consent.HostOfURL(address)); err == nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
