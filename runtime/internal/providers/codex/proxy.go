package codex

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

var (
	dotenvLine     = lazy.Regexp(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*("[^"]*"|'[^']*'|[^\s#]*)`)
	dotenvVariable = lazy.Regexp(`\$\{\w+\}`) // without braces, Codex ends a name at its first underscore
)

// avoidProxy keeps the calls of Reeve's tools, which bear its token, from the user's proxy.
// Codex lays its .env over the environment, so nothing can be done about a NO_PROXY in that file.
func avoidProxy(at profile.Place, toolsURL string) (env []string, _ error) {
	path := filepath.Join(codexHome(at), ".env")
	file := readDotenv(path, at.Getenv)
	getenv := func(name string) string { return cmp.Or(file[name], at.Getenv(name)) }
	tools, err := url.Parse(toolsURL)
	if err != nil {
		return nil, err
	}
	host := tools.Hostname()
	proxied := host != "" && cmp.Or(getenv("HTTP_PROXY"), getenv("http_proxy"), getenv("ALL_PROXY"), getenv("all_proxy")) != ""

	hosts, isFixed := file["NO_PROXY"]
	if isFixed {
		if proxied && !exempts(hosts, host) {
			return nil, fmt.Errorf("the token of Reeve's tools would be sent to your proxy: add %s to NO_PROXY in %s", host, path)
		}
		return nil, nil
	}
	// Codex heeds no_proxy only without NO_PROXY, so the one that Reeve sets must not hide the file's.
	lists := []string{at.Getenv("NO_PROXY"), file["no_proxy"]}
	if proxied && !exempts(strings.Join(lists, ","), host) {
		lists = append(lists, host)
	}
	hosts = strings.Join(slices.DeleteFunc(lists, func(list string) bool { return list == "" }), ",")
	if hosts == at.Getenv("NO_PROXY") {
		return nil, nil
	}
	return []string{"NO_PROXY=" + hosts}, nil
}

// exempts reads a NO_PROXY as Codex does, for which * covers no address.
func exempts(hosts, host string) bool {
	address, _ := netip.ParseAddr(host) // a name gives one that no network contains
	for entry := range strings.SplitSeq(hosts, ",") {
		entry = strings.TrimSpace(entry)
		network, err := netip.ParsePrefix(entry)
		if entry == host || err == nil && network.Contains(address) {
			return true
		}
	}
	return false
}

func readDotenv(path string, getenv func(string) string) map[string]string {
	text, _ := disk.ReadFile(path) // most users have none
	values := map[string]string{}
	for _, match := range dotenvLine().FindAllStringSubmatch(string(text), -1) {
		name, value := match[1], match[2]
		if !strings.HasPrefix(value, "'") {
			value = dotenvVariable().ReplaceAllStringFunc(value, func(variable string) string {
				variable = strings.Trim(variable, "${}")
				return cmp.Or(values[variable], getenv(variable))
			})
		}
		values[name] = strings.Trim(value, `"'`)
	}
	return values
}
