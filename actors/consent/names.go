package consent

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// This file has the patterns for tools, paths and hosts. An empty one matches nothing.

func checkTool(pattern string) (string, error) {
	if strings.Contains(strings.TrimSuffix(pattern, "*"), "*") {
		return "", errors.New("its only wildcard is a last *")
	}
	return pattern, nil
}

func matchesTool(pattern, tool string) bool {
	start, isOpen := strings.CutSuffix(pattern, "*")
	return pattern != "" && tool != "" && (tool == pattern || isOpen && strings.HasPrefix(tool, start))
}

func checkPath(pattern string) (string, error) {
	// These are how other tools say what a pattern here means anyway.
	pattern = strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(pattern), "**/"), "/**")
	pattern = path.Clean(pattern)
	_, err := path.Match(pattern, "")
	switch {
	case err != nil:
		return "", err
	case strings.Contains(pattern, "**"):
		return "", errors.New("it needs no **: a folder covers all beneath it, and a path that is not absolute matches at any depth")
	case pattern == "." || slices.Contains(namesIn(pattern), "..") || strings.HasPrefix(pattern, "~"):
		return "", errors.New("give an absolute path, or names to match at any depth")
	}
	return pattern, nil
}

// allowsFile keeps a pattern that is not absolute to the thread's directory.
func (r *rule) allowsFile(dir string, f provider.File) bool {
	return !f.Protected && (f.Inside || filepath.IsAbs(r.Path)) && r.matchesFile(dir, f)
}

func (r *rule) matchesFile(dir string, f provider.File) bool {
	wanted := namesIn(r.Path)
	names := namesIn(f.Path)
	if filepath.IsAbs(r.Path) {
		return beginsWith(names, wanted)
	}
	if isWithin(dir, f.Path) {
		names = names[len(namesIn(dir)):]
	}
	for ; len(names) > 0; names = names[1:] {
		if beginsWith(names, wanted) {
			return true
		}
	}
	return false
}

func namesIn(file string) []string {
	return strings.FieldsFunc(filepath.ToSlash(file), func(r rune) bool { return r == '/' })
}

// beginsWith also takes a pattern as it stands, since a real name can have brackets.
func beginsWith(names, patterns []string) bool {
	return len(names) >= len(patterns) && slices.EqualFunc(names[:len(patterns)], patterns, func(name, pattern string) bool {
		matches, _ := path.Match(pattern, name) // checkPath has seen that it is one
		return matches || name == pattern
	})
}

func isWithin(dir, file string) bool {
	const separator = string(filepath.Separator)
	rest, begins := strings.CutPrefix(file, strings.TrimSuffix(dir, separator))
	return begins && (rest == "" || strings.HasPrefix(rest, separator))
}

var hostName = regexp.MustCompile(`^(\*\.)?([a-z0-9_-]+\.)*[a-z0-9_-]+$`)

// CheckHost returns a host, or a pattern of them, in its one spelling.
func CheckHost(text string) (string, error) {
	name, port := SplitHost(strings.ToLower(text))
	name = strings.TrimSuffix(name, ".")
	address, addressErr := netip.ParseAddr(name)
	number, portErr := strconv.ParseUint(port, 10, 16)
	switch {
	case strings.Contains(text, "/"):
		return "", errors.New("give the host alone, with no scheme or path")
	case addressErr == nil:
		name = address.Unmap().String()
	case !hostName.MatchString(name):
		return "", errors.New("it is not like example.com, *.example.com or 127.0.0.1:8080")
	}
	switch {
	case port == "":
		return name, nil
	case portErr != nil || number == 0:
		return "", errors.New("its port is not a number from 1 to 65535")
	}
	return net.JoinHostPort(name, strconv.FormatUint(number, 10)), nil
}

// SplitHost gives "" for a port that is left out.
func SplitHost(host string) (name, port string) {
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		return strings.Trim(host, "[]"), ""
	}
	return name, port
}

// IsLoopback reports whether a host's name is one of this machine's own.
func IsLoopback(name string) bool {
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

// MatchesHost takes both as CheckHost returns them.
func MatchesHost(pattern, host string) bool {
	if pattern == "" || host == "" {
		return false
	}
	wantedName, wantedPort := SplitHost(pattern)
	name, port := SplitHost(host)
	ending, isOpen := strings.CutPrefix(wantedName, "*")
	isSame := name == wantedName || isOpen && strings.HasSuffix(name, ending) || isUsualLoopback(name) && isUsualLoopback(wantedName)
	return isSame && (wantedPort == "" || wantedPort == port)
}

func isUsualLoopback(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

// HostOfURL returns a host with its port, or "" for a URL that parsers may read differently.
func HostOfURL(url string) string {
	match := plainURL.FindStringSubmatch(url)
	if match == nil {
		return ""
	}
	return match[2] + cmp.Or(match[3], map[string]string{"http": ":80", "https": ":443"}[match[1]])
}

var plainURL = regexp.MustCompile(`^(https?)://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?(?:[/?#]|$)`)
