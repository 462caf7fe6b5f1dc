package providers

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

func FuzzACP(f *testing.F)    { fuzz(f, "acp") }
func FuzzClaude(f *testing.F) { fuzz(f, "claude") }
func FuzzCodex(f *testing.F)  { fuzz(f, "codex") }
func FuzzPi(f *testing.F)     { fuzz(f, "pi") }

// fuzz puts any line into a transcript, before one of its inputs or in its place. The
// codec must keep those promises of the contract that do not rest on its provider.
func fuzz(f *testing.F, protocol string) {
	f.Helper()
	paths := transcript.Paths(f, filepath.Join(protocol, "testdata"))
	for _, p := range testedPresets() {
		if p.protocol == protocol {
			paths = append(paths, transcript.Paths(f, filepath.Join("testdata", p.name))...)
		}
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
