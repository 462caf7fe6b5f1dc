// Package phrase writes lists, counts, money and times as a person reads them. It knows nothing of records or terminals.
package phrase

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// OneOf joins alternatives, of which there must be at least one: "a, b or c".
func OneOf(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// List joins words with commas.
func List[T ~string](list []T) string {
	texts := make([]string, len(list))
	for i, word := range list {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}

// Dotted joins those that are not empty.
func Dotted(parts ...string) string { return strings.Join(NonEmpty(parts...), " · ") }

// Labelled puts a label before text, or gives "" if there is no text.
func Labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + " " + text
}

// NonEmpty returns the parts that have any text.
func NonEmpty(parts ...string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// Plural is for a noun that takes an s.
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// Path writes the home directory as ~.
func Path(path string) string {
	home, _ := os.UserHomeDir() // with none, no path is relative to it
	if rest, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(rest) {
		return filepath.Join("~", rest)
	}
	return path
}
