package providers

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

func FuzzACP(f *testing.F)      { fuzz(f, "acp", "") }
func FuzzGemini(f *testing.F)   { fuzz(f, "acp", "gemini-cli") }
func FuzzOpenCode(f *testing.F) { fuzz(f, "acp", "OpenCode") }
func FuzzClaude(f *testing.F)   { fuzz(f, "claude", "") }
func FuzzCodex(f *testing.F)    { fuzz(f, "codex", "") }
func FuzzPi(f *testing.F)       { fuzz(f, "pi", "") }

// dialectName finds the name by which an ACP agent gets a decoder of its own.
var dialectName = regexp.MustCompile(`"agentInfo":\{[^}]*"name":"(gemini-cli|OpenCode)"`)

func dialectIn(lines []transcript.Line) string {
	for _, l := range lines {
		if found := dialectName.FindStringSubmatch(l.Text); found != nil {
			return found[1]
		}
	}
	return ""
}

// fuzz puts any line into a transcript of one dialect, before one of its inputs or in its
// place. The codec must keep those promises of the contract that do not rest on its provider.
func fuzz(f *testing.F, protocol, dialect string) {
	f.Helper()
	paths := transcript.Paths(f, filepath.Join(protocol, "testdata"))
	for _, p := range testedPresets() {
		if p.protocol == protocol {
			paths = append(paths, transcript.Paths(f, filepath.Join("testdata", p.name))...)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return dialectIn(transcript.Load(f, path)) != dialect })
	if len(paths) == 0 {
		f.Fatalf("no transcript is in the dialect %q", dialect)
	}
	transcripts, seeded := make([][]transcript.Line, len(paths)), map[string]bool{}
	for which, path := range paths {
		transcripts[which] = slices.DeleteFunc(transcript.Load(f, path), func(l transcript.Line) bool { return l.Mark == ">" || l.Mark == "=" })
		for i, l := range transcripts[which] {
			if l.Mark != "<" || seeded[l.Text] {
				continue
			}
			seeded[l.Text] = true
			if i%2 == 0 {
				f.Add(uint(which), uint(i/2), true, l.Text) // too early
			} else {
				f.Add(uint(which), uint(i+1), false, l.Text) // again, and late
			}
		}
	}
	f.Fuzz(func(t *testing.T, which, where uint, replaces bool, line string) {
		inputs := inputsOf(t, transcripts[which%uint(len(transcripts))])
		at := 1 + int(where%uint(len(inputs))) // Open stays first
		if replaces && at < len(inputs) {
			inputs = slices.Delete(inputs, at, at+1)
		}
		c := newContract(protocol)
		c.hostile = true
		if err := c.hold(replay(protocol, slices.Insert(inputs, at, input{place: "the fuzzed line", line: line}))); err != nil {
			t.Fatalf("with %s as input %d: %v", line, at, err)
		}
	})
}
