package clerk

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/record"
)

// CheckEncoding refuses JSON in which decoding would silently replace characters.
func CheckEncoding(body []byte) error {
	if !utf8.Valid(body) {
		return record.Invalid.Errorf("the body is not valid UTF-8")
	}
	for {
		start := bytes.IndexByte(body, '\\')
		if start < 0 {
			return nil
		}
		body = body[start:]
		first := escapedRune(body)
		switch {
		case !utf16.IsSurrogate(first):
			body = body[min(len(`\n`), len(body)):]
		case utf16.DecodeRune(first, escapedRune(body[escapeSize:])) == utf8.RuneError:
			return record.Invalid.Errorf("the body has %s, which is half of a character", body[:escapeSize])
		default:
			body = body[2*escapeSize:]
		}
	}
}

const escapeSize = len(`\u0000`)

// escapedRune reads the \u escape that text starts with, or gives zero.
func escapedRune(text []byte) rune {
	if len(text) < escapeSize || !bytes.HasPrefix(text, []byte(`\u`)) {
		return 0
	}
	code, _ := strconv.ParseUint(string(text[len(`\u`):escapeSize]), 16, 16) // the decoder refuses one that is malformed
	return rune(code)
}
