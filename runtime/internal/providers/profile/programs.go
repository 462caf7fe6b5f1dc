package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// Program is one file of a project's that would have a provider run something, or allow it unasked.
type Program struct {
	File string // absolute
	Text string // as much of the file as does so, for a person to read
}

// Part returns what pick finds in a file, unless that is nothing or the file is missing.
// What cannot be read here might still be read by the provider, and so counts as a program.
func Part(path string, pick func(text []byte) string) []Program {
	text, err := disk.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return []Program{{File: path, Text: "This cannot be shown: " + err.Error()}}
	}
	if part := pick(text); part != "" {
		return []Program{{File: path, Text: part}}
	}
	return nil
}

// Whole returns a file that is all program.
func Whole(path string) []Program {
	return Part(path, func(text []byte) string { return string(bytes.TrimSpace(text)) })
}

// Settings returns a JSON file, which may have comments, less the members that are known to be
// harmless. Each is named as a JSON pointer, such as /permissions/deny.
func Settings(path string, harmless ...string) []Program {
	return Part(path, func(text []byte) string {
		var settings map[string]any
		if err := DecodeSettings(text, &settings); err != nil {
			return string(bytes.TrimSpace(text))
		}
		return Rest(settings, harmless...)
	})
}

// Rest lays out decoded settings less their harmless members, or gives "" if that leaves none.
func Rest(settings map[string]any, harmless ...string) string {
	dropHarmless(settings, "", harmless)
	if len(settings) == 0 {
		return ""
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // commands are full of > and &
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(settings); err != nil {
		return fmt.Sprint(settings) // TOML has numbers that JSON lacks
	}
	return string(bytes.TrimSpace(text.Bytes()))
}

func dropHarmless(object map[string]any, pointer string, harmless []string) {
	for name, value := range object {
		member := pointer + "/" + name
		inner, isObject := value.(map[string]any)
		if isObject {
			dropHarmless(inner, member, harmless)
		}
		list, isList := value.([]any)
		empty := isObject && len(inner) == 0 || isList && len(list) == 0
		if empty || slices.Contains(harmless, member) {
			delete(object, name)
		}
	}
}
