package gemini

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// maxPriority is the highest that a rule may have.
const maxPriority = 999

// rule has the members of a policy's rule whose types Gemini checks.
type rule struct {
	ToolName         any      `toml:"toolName"`
	Decision         string   `toml:"decision"`
	Priority         *int     `toml:"priority"`
	CommandPrefix    any      `toml:"commandPrefix,omitempty"`
	CommandRegex     string   `toml:"commandRegex,omitempty"`
	ArgsPattern      string   `toml:"argsPattern,omitempty"`
	MCPName          string   `toml:"mcpName,omitempty"`
	Subagent         string   `toml:"subagent,omitempty"`
	DenyMessage      string   `toml:"denyMessage,omitempty"`
	Modes            []string `toml:"modes,omitempty"`
	Interactive      bool     `toml:"interactive,omitempty"`
	AllowRedirection bool     `toml:"allowRedirection,omitempty"`
}

type policy struct {
	Rules []rule `toml:"rule"`
}

// policyPaths lists the files and folders of the user's policies.
func policyPaths(at profile.Place, own settings) (paths []string) {
	for _, path := range own.PolicyPaths {
		if inHome, found := strings.CutPrefix(path, "~/"); found {
			path = filepath.Join(home(at), inHome)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(at.Dir, path)
		}
		paths = append(paths, path)
	}
	if len(paths) == 0 {
		return []string{ownFile(at, "policies")}
	}
	return paths
}

func policyFiles(at profile.Place, own settings) (files []string) {
	for _, path := range policyPaths(at, own) {
		if strings.HasSuffix(path, ".toml") {
			files = append(files, path)
		}
		files = append(files, filesIn(path, ".toml")...)
	}
	return files
}

// checkRules refuses a mistake for which Gemini would drop the user's rules. Over ACP it says nothing of that.
func checkRules(at profile.Place, own settings) error {
	for _, path := range policyFiles(at, own) {
		err := checkPolicy(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s has a mistake, and Gemini would run without its rules: %w", path, err)
		}
	}
	for _, path := range ownSettingsFiles(at) {
		var lists struct {
			Tools struct{ Exclude, ConfirmationRequired []string }
			MCP   struct{ Excluded []string }
		}
		wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](readJSON(path, &lists))
		if isWrong {
			return fmt.Errorf("%s has a mistake, and Gemini would run without its rules: %s must be a list of names", path, strings.ToLower(wrong.Field))
		}
	}
	return nil
}

func checkPolicy(path string) error {
	text, err := disk.ReadFile(path)
	if err != nil {
		return err
	}
	var p policy
	if err := toml.Unmarshal(text, &p); err != nil {
		return err
	}
	for i, r := range p.Rules {
		if err := r.check(); err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	return nil
}

func (r rule) check() error {
	isUnknownMode := func(mode string) bool { return !slices.Contains([]string{"default", "autoEdit", "yolo", "plan"}, mode) }
	switch {
	case !areNames(r.ToolName):
		return errors.New("toolName must be a name, or a list of names")
	case r.CommandPrefix != nil && !areNames(r.CommandPrefix):
		return errors.New("commandPrefix must be a command, or a list of commands")
	case !slices.Contains([]string{"allow", "deny", "ask_user"}, r.Decision):
		return errors.New("decision must be allow, deny or ask_user")
	case r.Priority == nil || *r.Priority < 0 || *r.Priority > maxPriority:
		return fmt.Errorf("priority must be from 0 to %d", maxPriority)
	case slices.ContainsFunc(r.Modes, isUnknownMode):
		return errors.New("modes may have default, autoEdit, yolo and plan")
	}
	return nil
}

func areNames(value any) bool {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	return !slices.ContainsFunc(list, func(entry any) bool {
		name, _ := entry.(string)
		return name == ""
	})
}

// projectDenials returns the arguments that keep a project's excluded tools denied, though its settings do not load.
func projectDenials(at profile.Place, own settings) (args []string, _ error) {
	excluded := slices.DeleteFunc(readSettings(projectSettings(at)).Tools.Exclude, func(name string) bool { return name == "" })
	if len(excluded) == 0 {
		return nil, nil
	}
	priority := maxPriority
	text, err := toml.Marshal(policy{Rules: []rule{{ToolName: excluded, Decision: "deny", Priority: &priority}}})
	if err != nil {
		return nil, err
	}
	// It is named for its content, since another project's Gemini may be starting.
	digest := sha256.Sum256(text)
	kept, err := at.Keep(fmt.Sprintf("gemini-denials-%x.toml", digest[:8]), text)
	if err != nil {
		return nil, fmt.Errorf("writing the project's deny rules for Gemini: %w", err)
	}
	for _, path := range append(policyPaths(at, own), kept) { // the flag replaces the user's own
		if strings.Contains(path, ",") {
			return nil, fmt.Errorf("the policy %s cannot be passed to Gemini, which splits a path at a comma", path)
		}
		args = append(args, "--policy="+path)
	}
	return args, nil
}
