package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxDefaultTitle is how much of its first prompt names a thread that was given no title, in bytes.
const MaxDefaultTitle = 80

// TitleFrom returns the title that a prompt gives to what has none.
func TitleFrom(prompt string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	return strings.TrimSpace(Cut(line, MaxDefaultTitle))
}

// maxThreadName is the length of a thread's name.
const maxThreadName = 64

// CheckName refuses what cannot name a thread. A name is the same however it is typed, and needs no quoting in a shell or a URL.
func CheckName(name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	switch {
	case name == "" || len(name) > maxThreadName || strings.Trim(name, letters+"._-") != "" || !strings.Contains(letters, name[:1]):
		return Invalid.Errorf("%.100q cannot be a name: use up to %d of a-z, A-Z, 0-9, '.', '_' and '-', and begin with a letter or a digit", name, maxThreadName)
	case KindOf(name) != "":
		return Invalid.Errorf("%q cannot be a name, since it begins as an id does", name)
	}
	return nil
}

// CheckText refuses text that could not reach an agent as it is.
func CheckText(field, text string) error {
	if i := strings.IndexByte(text, 0); i >= 0 {
		return Invalid.Errorf("the %s has a NUL at byte %d, so it is binary or UTF-16: give it as UTF-8 text", field, i)
	}
	if !utf8.ValidString(text) {
		return Invalid.Errorf("the %s is not valid UTF-8: convert it, as with iconv", field)
	}
	return nil
}

// CheckText refuses a verdict of which any part could not reach an agent as it is.
func (v Verdict) CheckText() error {
	for _, id := range slices.Sorted(maps.Keys(v.Answers)) {
		if err := CheckText("answer", strings.Join(v.Answers[id], " ")); err != nil {
			return err
		}
	}
	return cmp.Or(CheckText("message", v.Message), CheckText("content", string(v.Content)))
}
