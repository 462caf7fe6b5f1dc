package persistence

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/record"
)

// How much of the text a hit shows on each side of its match, in bytes.
const (
	snippetBefore = 60
	snippetAfter  = 120
)

// words are those of a search.
type words struct {
	plain   []*pattern
	escaped []*pattern // as a row has them
	longest int
}

func newWords(given []string) (w words) {
	for _, word := range given {
		quoted, _ := json.Marshal(word) // it is a string
		w.plain = append(w.plain, newPattern(word))
		w.escaped = append(w.escaped, newPattern(string(quoted[1:len(quoted)-1])))
		w.longest = max(w.longest, len(word))
	}
	return w
}

// areAllInJSON holds for every row whose text has them all, since JSON escapes each character by itself.
func (w words) areAllInJSON(encoded []byte) bool {
	return !slices.ContainsFunc(w.escaped, func(word *pattern) bool { return word.index(encoded) < 0 })
}

// finder looks for words in a text that comes in parts.
type finder struct {
	words
	missing []*pattern
	tail    string // of the parts so far, in which a match may have begun

	before, match, after string // from the line of the first word's first match
}

func (w words) finder() *finder { return &finder{words: w, missing: slices.Clone(w.plain)} }

func (f *finder) hasAll() bool { return len(f.missing) == 0 }

func (f *finder) read(part string) {
	text := append([]byte(f.tail), part...)
	f.missing = slices.DeleteFunc(f.missing, func(word *pattern) bool {
		at := word.index(text)
		if at >= 0 && word == f.plain[0] {
			f.quote(text, at, at+len(word.word))
		}
		return at >= 0
	})
	f.tail = lastOf(text, f.longest+2*snippetBefore)
}

func (f *finder) quote(text []byte, from, to int) {
	before := lastOf(text[:from], snippetBefore+utf8.UTFMax)
	f.before = before[strings.LastIndexByte(before, '\n')+1:]
	if len(f.before) > snippetBefore {
		f.before = "…" + f.before[strings.IndexByte(f.before, ' ')+1:]
	}
	f.match = string(text[from:to])
	f.after, _, _ = strings.Cut(string(text[to:min(to+snippetAfter+1, len(text))]), "\n")
	if len(f.after) > snippetAfter {
		f.after = record.Cut(f.after, snippetAfter) + "…"
	}
}

// lastOf returns the longest end of text that has at most limit bytes and splits no character.
func lastOf(text []byte, limit int) string {
	from := max(len(text)-limit, 0)
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return string(text[from:])
}
