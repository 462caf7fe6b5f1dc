package runtime

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func page(name string) string { return string(must(os.ReadFile(filepath.Join("..", "docs", name)))) }

func settingsOf(t *testing.T, text string) Settings {
	path := filepath.Join(t.TempDir(), "config.toml")
	must(0, os.WriteFile(path, []byte(text), 0o600)) //nolint:gosec // only the text is from the manual
	settings, err := LoadSettings(path)
	if err != nil {
		t.Errorf("%v in\n%s", err, text)
	}
	return settings
}

var tomlBlock = regexp.MustCompile("(?s)```toml\n(.*?)```")

func TestEveryConfigurationInTheManualLoads(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	pages := append(must(filepath.Glob("../docs/*.md")), must(filepath.Glob("../docs/providers/*.md"))...)
	found := 0
	for _, path := range pages {
		for _, block := range tomlBlock.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			found++
			if _, err := notifyTargets(settingsOf(t, block[1]).Notify); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if found == 0 {
		t.Error("the manual has none")
	}
}

func TestTheManualHasEveryKeyAndDefault(t *testing.T) {
	manual, limits := page("configuration.md"), "[limits]\n"
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z_]+)` \\| `?(\"\\w+\"|\\d+)`? \\|").FindAllStringSubmatch(manual, -1) {
		limits += fmt.Sprintf("%s = %s\n", row[1], row[2])
	}
	defaults := Config{DataDir: "data"}
	defaults.Limits.DetachGrace = new(ServeDetachGrace)
	must(0, defaults.complete())
	if !reflect.DeepEqual(settingsOf(t, limits).Limits, defaults.Limits) {
		t.Errorf("the defaults are %+v, and the manual has\n%s", defaults.Limits, limits)
	}
	example := tomlBlock.FindString(manual)
	for _, table := range []reflect.Type{reflect.TypeFor[settingsFile](), reflect.TypeFor[Provider](), reflect.TypeFor[notifierTable]()} {
		for _, key := range keysOf(table) {
			if !regexp.MustCompile(`\b` + key + `\b`).MatchString(example) {
				t.Errorf("the example lacks %s", key)
			}
		}
	}
}

func TestTheManualHasEveryRoute(t *testing.T) {
	daemon := must(Open(t.Context(), Config{DataDir: t.TempDir()}))
	defer daemon.Close(t.Context())
	reply := httptest.NewRecorder()
	daemon.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, daemon.URL()+"/openapi.json", nil))
	var served struct{ Paths map[string]map[string]any }
	must(0, json.Unmarshal(reply.Body.Bytes(), &served))

	listed := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z]+ /(?:v1|sign)[^`]*?)(?:\\{(\\w+,[\\w,]+)\\}([^`]*))?`").FindAllStringSubmatch(page("api.md"), -1) {
		for choice := range strings.SplitSeq(row[2], ",") {
			listed[row[1]+choice+row[3]] = true
		}
	}
	for path, methods := range served.Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + path
			if !listed[route] {
				t.Errorf("the manual lacks %s", route)
			}
			delete(listed, route)
		}
	}
	if len(listed) > 0 {
		t.Errorf("the manual also lists %v", listed)
	}
}
