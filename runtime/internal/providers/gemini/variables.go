package gemini

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// loginVariables are those that Gemini takes from a .env file even in a folder that it does not trust.
var loginVariables = []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}

var (
	// variableName errs towards finding too many: it takes a line within a quoted value for another variable.
	variableName = lazy.Regexp(`(?:^|[\n\r\x{2028}\x{2029}])[\s\v\pZ\x{feff}]*(?:export[\s\v\pZ\x{feff}]+)?([\w.-]+)[\s\v\pZ\x{feff}]*[=:]`)
	assignment   = lazy.Regexp(`(?m)^[ \t]*(?:export +)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))`)
)

// envFile returns the one file from which Gemini sets variables in a trusted folder, or "".
func envFile(at profile.Place) string {
	for _, dir := range append(at.Upwards(), home(at)) {
		for _, path := range []string{filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env")} {
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
	}
	return ""
}

// projectVariables shows no value: they are often secrets, and a request is stored and passed on.
func projectVariables(at profile.Place) []profile.Program {
	path := envFile(at)
	dir := strings.TrimSuffix(filepath.Dir(path), string(filepath.Separator)+".gemini")
	if path == "" || isHome(at, dir) || !slices.Contains(at.ProjectDirs(), dir) {
		return nil
	}
	return profile.Part(path, func(text []byte) string {
		var names []string
		for _, match := range variableName().FindAllSubmatch(text, -1) {
			if name := string(match[1]); !slices.Contains(loginVariables, name) {
				names = append(names, name)
			}
		}
		if len(names) == 0 {
			return ""
		}
		return fmt.Sprintf("It sets %s, for Gemini and its commands. See the file for the values (SHA-256 %x).", strings.Join(names, ", "), sha256.Sum256(text))
	})
}

// ownVariables returns those of ~/.gemini/.env, where many keep their key. Gemini passes over it in a folder that it does not trust.
func ownVariables(at profile.Place) (env []string) {
	text, _ := disk.ReadFile(ownFile(at, ".env")) // few have one
	for _, match := range assignment().FindAllStringSubmatch(string(text), -1) {
		if at.Getenv(match[1]) == "" {
			env = append(env, match[1]+"="+match[2]+match[3]+strings.TrimSpace(match[4]))
		}
	}
	return env
}
