package wire

import (
	"slices"
	"strings"
	"unicode"
)

// topFolders begin a sentence about a path far more often than they name a command.
var topFolders = []string{"bin", "boot", "dev", "etc", "home", "lib", "media", "mnt", "opt", "proc", "root", "sbin", "srv", "sys", "tmp", "usr", "var", "Users"}

// SlashWord returns the name and the rest of a text that begins as a command does. For any other, such as a path, the name is empty.
func SlashWord(text string) (name, rest string) {
	text, isSlashed := strings.CutPrefix(strings.TrimSpace(text), "/")
	name = text
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		name = text[:end]
	}
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-:", r)
	}
	if !isSlashed || strings.ContainsFunc(name, isOdd) || slices.Contains(topFolders, name) {
		return "", ""
	}
	return name, strings.TrimSpace(text[len(name):])
}
