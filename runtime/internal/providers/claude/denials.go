package claude

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// maxDenyRules is how much of a project's deny rules fits on a command line on every platform, in bytes.
const maxDenyRules = 16 << 10

// malformedRule matches what is certainly no rule: one with an unclosed parenthesis, or a tool's name in lower case.
var malformedRule = lazy.Regexp(`(?s)\(.*[^)]$|\($|^[a-z]+(\(|$)|\x00`)

// denyRules reads those of one file. A mistake elsewhere in it is Claude's to report.
func denyRules(file string) ([]string, error) {
	text, _ := disk.ReadFile(file) // it is missing, or else Claude or Programs reports it
	if !bytes.Contains(text, []byte(`"deny"`)) {
		return nil, nil
	}
	var settings struct {
		Permissions struct {
			Deny []string `json:"deny"`
		} `json:"permissions"`
	}
	if err := json.Unmarshal(text, &settings); err != nil {
		return nil, fmt.Errorf("the deny rules in %s would be ignored, so correct it: %w", file, err)
	}
	for _, rule := range settings.Permissions.Deny {
		if malformedRule().MatchString(strings.TrimSpace(rule)) {
			return nil, fmt.Errorf("the deny rule %q in %s would be ignored: write it as Tool or Tool(pattern)", rule, file)
		}
	}
	return settings.Permissions.Deny, nil
}

// checkDenyRules finds a malformed rule, which Claude drops without a word.
func checkDenyRules(at profile.Place) error {
	for _, file := range append(projectSettings(at), filepath.Join(configDir(at), "settings.json")) {
		if _, err := denyRules(file); err != nil {
			return err
		}
	}
	return nil
}

// projectDenyRules leaves out the exceptions, which could cut into rules that the user gives as arguments.
func projectDenyRules(at profile.Place) (all []string, _ error) {
	for _, file := range projectSettings(at) {
		rules, err := denyRules(file)
		if err != nil {
			return nil, err
		}
		all = append(all, rules...)
		if len(strings.Join(all, "")) > maxDenyRules {
			return nil, fmt.Errorf("the deny rules in %s are over %d bytes, and cannot be applied without its programs", file, maxDenyRules)
		}
	}
	return slices.DeleteFunc(all, func(rule string) bool { return strings.Contains(rule, "(!") }), nil
}
