package process

import (
	"bytes"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"
)

// terminalNoise matches what a program, or a script around it, writes for a terminal at the start of a text.
var terminalNoise = lazy.Regexp(`(?s)^(?:` +
	`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]` + // CSI, such as a colour
	`|(?:\x1b\]|\x{9d}).*?(?:\x07|\x1b\\|\x{9c})` + // OSC, such as a title
	`|(?:\x1b[PX^_k]|[\x{90}\x{98}\x{9e}\x{9f}]).*?(?:\x1b\\|\x{9c})` + // the other strings
	`|\x1b[ -/]*[0-z|~]` + // any other sequence, but never with a brace of the JSON
	`|[\x00-\x20\x7f\x{feff}]` + // a control character, a space or a byte order mark
	`)*`)

// withoutEscapes strips terminal noise from both ends of a line that has been trimmed. It leaves
// the inside alone: that could be a command, and a person must be shown the one that would run.
func withoutEscapes(line []byte) []byte {
	if len(line) == 0 || line[0] == '{' && line[len(line)-1] == '}' {
		return line
	}
	line = skipNoise(line)
	// A progress message ends with a carriage return, so that the next line is written over it.
	if len(line) > 0 && line[0] != '{' {
		over := skipNoise(line[bytes.LastIndexByte(line, '\r')+1:])
		if bytes.HasPrefix(over, []byte("{")) {
			line = over
		}
	}
	return bytes.TrimSpace(line[:noiseAtEnd(line)])
}

func skipNoise(text []byte) []byte {
	if len(text) == 0 || ' ' < text[0] && text[0] < 0x7f {
		return text
	}
	return text[len(terminalNoise().Find(text)):]
}

// noiseAtEnd returns where the noise that ends a line starts, or else its length.
// JSON has no control character, so the first is the only place to try.
func noiseAtEnd(line []byte) int {
	start := bytes.IndexFunc(line, func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' })
	if start < 0 || len(skipNoise(line[start:])) > 0 {
		return len(line)
	}
	return start
}
