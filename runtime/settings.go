package runtime

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

type settingsFile struct {
	DefaultProvider string              `toml:"default_provider"`
	PublicURL       webAddress          `toml:"public_url"`
	Providers       map[string]Provider `toml:"providers"`
	Projects        []Project           `toml:"project"`
	Notify          []notifierTable     `toml:"notify"`
	Workers         *Workers            `toml:"workers"`
	Worker          workerTable         `toml:"worker"`
	Limits          struct {
		DetachGrace        durationOrZero `toml:"detach_grace"`
		InterruptGrace     duration       `toml:"interrupt_grace"`
		KillGrace          duration       `toml:"kill_grace"`
		StartTimeout       duration       `toml:"start_timeout"`
		IdleTimeout        duration       `toml:"idle_timeout"`
		SubagentSilence    duration       `toml:"subagent_silence"`
		StuckAfter         duration       `toml:"stuck_after"`
		Heartbeat          duration       `toml:"heartbeat"`
		ChangeLogRetention duration       `toml:"change_log_retention"`
		HistoryRetention   durationOrZero `toml:"history_retention"`
		MaxSessions        count          `toml:"max_sessions"`
		MaxTaskDepth       count          `toml:"max_task_depth"`
		MaxLineBytes       count          `toml:"max_line_bytes"`
		MaxBodyBytes       count          `toml:"max_body_bytes"`
		SessionMemory      size           `toml:"session_memory"`
		SessionProcesses   count          `toml:"session_processes"`
	} `toml:"limits"`
}

type workerTable struct {
	Labels  []string
	MaxMode mode `toml:"max_mode"`
}

type notifierTable struct {
	Command []string
	URL     string
	On      []string
	After   duration
}

// LoadSettings reads a TOML configuration file. An error names the line at fault.
func LoadSettings(path string) (Settings, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Settings{}, err
	}
	var file settingsFile
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&file); err != nil {
		return Settings{}, explain(path, data, err)
	}
	var notifiers []Notifier
	for _, n := range file.Notify {
		err = errors.Join(err, expandHome(n.Command))
		notifiers = append(notifiers, Notifier{Command: n.Command, URL: n.URL, On: n.On, After: n.After.Duration})
	}
	for i := range file.Projects {
		path := []string{file.Projects[i].Path}
		err = errors.Join(err, expandHome(path))
		file.Projects[i].Path = path[0]
	}
	for _, p := range file.Providers {
		err = errors.Join(err, expandHome(p.Command), expandHome(p.Args), expandHome(p.Writable))
	}
	if file.Workers != nil && file.Workers.Listen == "" {
		err = errors.Join(err, errNoListen)
	}
	worker := Worker{Labels: file.Worker.Labels, MaxMode: file.Worker.MaxMode.Mode}
	if err := errors.Join(err, worker.Check()); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	settings := Settings{
		DefaultProvider: file.DefaultProvider, PublicURL: file.PublicURL.text, Providers: file.Providers, Projects: file.Projects, Notify: notifiers,
		Workers: *cmp.Or(file.Workers, &Workers{}), Worker: worker,
	}
	l := file.Limits
	settings.Limits = Limits{
		DetachGrace:    l.DetachGrace.given,
		InterruptGrace: l.InterruptGrace.Duration, KillGrace: l.KillGrace.Duration, StartTimeout: l.StartTimeout.Duration,
		IdleTimeout: l.IdleTimeout.Duration, SubagentSilence: l.SubagentSilence.Duration, Heartbeat: l.Heartbeat.Duration,
		StuckAfter: l.StuckAfter.Duration, ChangeLogRetention: l.ChangeLogRetention.Duration, HistoryRetention: *cmp.Or(l.HistoryRetention.given, new(time.Duration)),
		MaxSessions: l.MaxSessions.n, MaxTaskDepth: l.MaxTaskDepth.n, MaxLineBytes: l.MaxLineBytes.n, MaxBodyBytes: l.MaxBodyBytes.n,
		SessionMemory: l.SessionMemory.bytes, SessionProcesses: l.SessionProcesses.n,
	}
	return settings, nil
}

func explain(path string, data []byte, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%s:%d: unknown key %q; %s", path, line, strings.Join(first.Key(), "."), knownKeys(first.Key()))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		problem := strings.TrimPrefix(bad.Error(), "toml: ")
		// The library would name only the first byte of a pasted space or quote.
		if text := bytes.Split(data, []byte("\n"))[line-1]; column <= len(text) {
			if r, _ := utf8.DecodeRune(text[column-1:]); r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.In(r, unicode.Pi, unicode.Pf)) {
				problem = fmt.Sprintf("column %d has %U, which only looks like a plain space or quote: type it again", column, r)
			}
		}
		// What follows a mismatch is the name of a Go type, which is of no use to the reader.
		if given, _, mismatch := strings.Cut(strings.TrimPrefix(problem, "cannot decode TOML "), " into "); mismatch {
			problem = fmt.Sprintf("%s cannot be of the type %s", strings.Join(bad.Key(), "."), given)
		}
		if key := bad.Key(); len(key) > 1 && slices.Contains([]string{"command", "args", "on"}, key[len(key)-1]) {
			problem += `; it takes one list of strings, such as ["agent", "--acp"]`
		} else if len(key) > 1 && slices.Contains([]string{"writable", "hosts", "labels"}, key[len(key)-1]) {
			problem += "; it takes a list of strings, in brackets"
		}
		return fmt.Errorf("%s:%d: %s", path, line, problem)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// knownKeys lists what could have stood in the place of a key.
func knownKeys(key toml.Key) string {
	table := reflect.TypeFor[settingsFile]()
	switch {
	case len(key) > 1 && key[0] == "limits":
		table = reflect.TypeOf(settingsFile{}.Limits)
	case len(key) > 1 && key[0] == "notify":
		table = reflect.TypeFor[notifierTable]()
	case len(key) > 1 && key[0] == "workers":
		table = reflect.TypeFor[Workers]()
	case len(key) > 1 && key[0] == "worker":
		table = reflect.TypeFor[workerTable]()
	case len(key) > 1 && key[0] == "project":
		table = reflect.TypeFor[Project]()
	case len(key) > 1 && key[0] == "providers":
		table = reflect.TypeFor[Provider]()
	}
	return "the keys here are " + strings.Join(keysOf(table), ", ")
}

func keysOf(table reflect.Type) (names []string) {
	for field := range table.Fields() {
		name, tagged := field.Tag.Lookup("toml")
		if !tagged {
			name = strings.ToLower(field.Name)
		}
		names = append(names, name)
	}
	return names
}

// expandHome does for each word what a shell would do for a leading ~/.
func expandHome(words []string) error {
	for i, word := range words {
		if rest, found := strings.CutPrefix(word, "~/"); found {
			home, err := os.UserHomeDir()
			if err != nil {
				return err
			}
			words[i] = filepath.Join(home, rest)
		}
	}
	return nil
}
