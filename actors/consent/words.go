package consent

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is one of a command's, without its quotes.
type word struct {
	text string
	kind wordKind
}

type wordKind int

const (
	literal  wordKind = iota // the program gets just this
	wildcard                 // it becomes any number of other words, and runs nothing
	computed                 // it could do anything
)

func readWord(w *syntax.Word) (read word) {
	var text strings.Builder
	for i, part := range w.Parts {
		piece := readPart(part, i == 0)
		text.WriteString(piece.text)
		read.kind = max(read.kind, piece.kind)
	}
	read.text = text.String()
	return read
}

// unknown stands in a word for what only a shell could work out.
var unknown = word{text: "$", kind: computed}

func readPart(part syntax.WordPart, isFirst bool) word {
	switch part := part.(type) {
	case *syntax.Lit:
		return readUnquoted(part.Value, isFirst)
	case *syntax.SglQuoted:
		if !part.Dollar {
			return word{text: part.Value}
		}
	case *syntax.DblQuoted:
		if !part.Dollar {
			return readDoubleQuoted(part)
		}
	}
	return unknown
}

func readUnquoted(source string, isFirst bool) (read word) {
	var text strings.Builder
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\' && i+1 < len(source):
			i++
		case c == '\\' || c == '$':
			read.kind = computed
		case strings.IndexByte("*?[{", c) >= 0,
			c == '~' && (i == 0 || source[i-1] == '=' || source[i-1] == ':'),
			c == '=' && i == 0 && isFirst && len(source) > 1: // to zsh, =ls is the path of ls
			read.kind = max(read.kind, wildcard)
		}
		text.WriteByte(source[i])
	}
	read.text = text.String()
	return read
}

var quotedEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`")

func readDoubleQuoted(quoted *syntax.DblQuoted) (read word) {
	var text strings.Builder
	for _, part := range quoted.Parts {
		piece := unknown
		if lit, isLit := part.(*syntax.Lit); isLit {
			piece = word{text: quotedEscapes.Replace(lit.Value)}
		}
		text.WriteString(piece.text)
		read.kind = max(read.kind, piece.kind)
	}
	read.text = text.String()
	return read
}
