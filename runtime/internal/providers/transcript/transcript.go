// Package transcript tests a codec against text files. It knows no provider.
//
// Each line of a transcript is one of:
//
//	# a comment
//	+ NAME               the lines of NAME.part, in the same directory
//	! Prompt {…}         a command to encode
//	< {…}                a line from the provider
//	? text               a line from the provider that must be reported as garbage
//	> {…}                a line that the codec must write
//	= SPEAKER Fact {…}   an event that it must give
//
// A speaker is "-" for the latest turn, a run's id, or "sub:" and a ref. What a
// command or line gives must all be listed after it: lines in their order, and
// events in theirs. An expected object names only the fields that matter; null
// says that a field is absent, and {} that an object is empty.
package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
)

var commands = []provider.Command{
	provider.Open{}, provider.Prompt{}, provider.Steer{}, provider.Interrupt{},
	provider.Answer{}, provider.Cancel{}, provider.StopSubagent{}, provider.Probe{},
}

type line struct{ place, mark, text string }

// Run plays each testdata/*.txt through a new codec.
func Run(t *testing.T, newCodec func() provider.Codec) {
	for _, path := range paths(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { play(t, newCodec(), load(t, path)) })
	}
}

// Fuzz puts any line in place of one of a transcript's. The codec must not
// panic, and must write only single lines of JSON.
func Fuzz(f *testing.F, newCodec func() provider.Codec) {
	var transcripts [][]line
	for i, path := range paths(f) {
		transcripts = append(transcripts, load(f, path))
		for j, l := range transcripts[i] {
			if l.mark == "<" {
				f.Add(uint(i), uint(j/2), l.text) // too early, as a start
			}
		}
	}
	f.Fuzz(func(t *testing.T, which, where uint, text string) {
		codec, lines := newCodec(), slices.Clone(transcripts[which%uint(len(transcripts))])
		lines[where%uint(len(lines))] = line{mark: "<", text: text}
		for _, l := range lines {
			var step provider.Step
			switch l.mark {
			case "!":
				step = codec.Encode(command(t, l))
			case "<":
				step, _ = codec.Decode([]byte(l.text)) // garbage is to be expected
			}
			for _, written := range step.Lines {
				if !json.Valid(written) || slices.Contains(written, '\n') {
					t.Fatalf("wrote %q", written)
				}
			}
		}
	})
}

func paths(tb testing.TB) []string {
	found, err := filepath.Glob("testdata/*.txt")
	if len(found) == 0 {
		tb.Fatalf("there are no transcripts: %v", err)
	}
	return found
}

func load(tb testing.TB, path string) (lines []line) {
	text, err := fs.ReadFile(os.DirFS("."), filepath.ToSlash(path))
	if err != nil {
		tb.Fatal(err)
	}
	for i, raw := range strings.Split(string(text), "\n") {
		switch mark, rest, _ := strings.Cut(strings.TrimSpace(raw), " "); mark {
		case "", "#":
		case "+":
			lines = append(lines, load(tb, filepath.Join(filepath.Dir(path), rest+".part"))...)
		default:
			lines = append(lines, line{place: fmt.Sprintf("%s:%d", path, i+1), mark: mark, text: rest})
		}
	}
	return lines
}

func play(t *testing.T, codec provider.Codec, lines []line) {
	var step provider.Step
	expectNoMore := func(place string) {
		if len(step.Events)+len(step.Lines) > 0 {
			t.Fatalf("before %s, the codec also gave %+v and wrote %s", place, step.Events, step.Lines)
		}
	}
	for _, l := range lines {
		switch l.mark {
		case "!":
			expectNoMore(l.place)
			step = codec.Encode(command(t, l))
		case "<", "?":
			expectNoMore(l.place)
			var err error
			buffer := []byte(l.text)
			if step, err = codec.Decode(buffer); (err != nil) != (l.mark == "?") {
				t.Fatalf("%s: the error is %v", l.place, err)
			}
			clear(buffer) // a codec must not have kept it
		case ">":
			expect(t, l, l.text, shift(t, l, &step.Lines))
		case "=":
			expectEvent(t, l, shift(t, l, &step.Events))
		default:
			t.Fatalf("%s: unknown mark %q", l.place, l.mark)
		}
	}
	expectNoMore("the end")
}

func shift[T any](t *testing.T, l line, queue *[]T) T {
	if len(*queue) == 0 {
		t.Fatalf("%s: the codec did not give %s", l.place, l.text)
	}
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}

func command(t *testing.T, l line) provider.Command {
	name, fields, _ := strings.Cut(l.text, " ")
	for _, known := range commands {
		if kind := reflect.TypeOf(known); kind.Name() == name {
			value := reflect.New(kind)
			if err := json.Unmarshal([]byte(fields), value.Interface()); err != nil {
				t.Fatalf("%s: %v", l.place, err)
			}
			made, _ := reflect.TypeAssert[provider.Command](value.Elem())
			return made
		}
	}
	t.Fatalf("%s: unknown command %q", l.place, name)
	return nil
}

func expectEvent(t *testing.T, l line, event provider.Event) {
	speaker := cmp.Or(event.From.Run, "-")
	if event.From.Subagent != "" {
		speaker = "sub:" + event.From.Subagent
	}
	head := speaker + " " + reflect.TypeOf(event.Fact).Name()
	fields, err := json.Marshal(event.Fact)
	want, found := strings.CutPrefix(l.text, head)
	if err != nil || !found {
		t.Fatalf("%s:\n got %s %+v\nwant %s", l.place, head, event.Fact, l.text)
	}
	if want != "" {
		expect(t, l, want, fields)
	}
}

func expect(t *testing.T, l line, want string, got []byte) {
	var wanted, gotten any
	if err := cmp.Or(json.Unmarshal([]byte(want), &wanted), json.Unmarshal(got, &gotten)); err != nil {
		t.Fatalf("%s: %v", l.place, err)
	}
	if !matches(wanted, gotten) {
		t.Fatalf("%s:\n got %s\nwant %s", l.place, got, want)
	}
}

func matches(want, got any) bool {
	wanted, _ := want.(map[string]any)
	if len(wanted) == 0 {
		return reflect.DeepEqual(want, got)
	}
	gotten, isObject := got.(map[string]any)
	for key, value := range wanted {
		if !matches(value, gotten[key]) {
			return false
		}
	}
	return isObject
}
