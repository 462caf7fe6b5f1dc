package persistence

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charlievieth/strcase"
	"github.com/charlievieth/strcase/bytcase"

	"github.com/reeve-runtime/reeve/actors/record"
)

// How much of the text a hit shows on each side of its match, in bytes.
const (
	snippetBefore = 60
	snippetAfter  = 120
)

// words are those of a search.
type words struct {
	plain   []string
	escaped [][]byte // as a row has them
	reach   int      // the most bytes that a match can have, since a letter's cases differ in size
}

func newWords(plain []string) words {
	w := words{plain: plain}
	for _, word := range plain {
		quoted, _ := json.Marshal(word) // it is a string
		w.escaped = append(w.escaped, quoted[1:len(quoted)-1])
		w.reach = max(w.reach, utf8.UTFMax*utf8.RuneCountInString(word))
	}
	return w
}

// areAllInJSON holds for every row whose text has them all, since JSON escapes each character by itself.
func (w words) areAllInJSON(encoded []byte) bool {
	return !slices.ContainsFunc(w.escaped, func(word []byte) bool { return !bytcase.Contains(encoded, word) })
}

// finder looks for words in a text that comes in parts.
type finder struct {
	words
	missing []string
	tail    string // of the parts so far, in which a match may have begun

	before, from string // around the first word's first match
}

func (w words) finder() *finder { return &finder{words: w, missing: slices.Clone(w.plain)} }

func (f *finder) hasAll() bool { return len(f.missing) == 0 }

func (f *finder) read(part string) {
	text := f.tail + part
	f.missing = slices.DeleteFunc(f.missing, func(word string) bool {
		at := strcase.Index(text, word)
		if at >= 0 && word == f.plain[0] {
			f.before = lastOf(text[:at], snippetBefore)
			f.from = strings.Clone(record.Cut(text[at:], f.reach+snippetAfter))
		}
		return at >= 0
	})
	f.tail = lastOf(text, f.reach+snippetBefore)
}

// snippet is from one line.
func (f *finder) snippet() (before, match, after string) {
	rest := strcase.TrimPrefix(f.from, f.plain[0])
	after, _, _ = strings.Cut(record.Cut(rest, snippetAfter), "\n")
	return f.before[strings.LastIndexByte(f.before, '\n')+1:], f.from[:len(f.from)-len(rest)], after
}

// lastOf returns a copy of the longest end of text that has at most limit bytes and splits no character.
func lastOf(text string, limit int) string {
	from := max(len(text)-limit, 0)
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return strings.Clone(text[from:])
}
