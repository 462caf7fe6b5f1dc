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
//
// A recording, which the live suite makes of a real provider, lists no events, and has every line whole.
package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
)

var commands = []provider.Command{
	provider.Open{}, provider.Prompt{}, provider.Steer{}, provider.Interrupt{},
	provider.Answer{}, provider.Cancel{}, provider.StopSubagent{}, provider.Probe{},
}

// Line is one line of a transcript.
type Line struct{ Place, Mark, Text string }

// Run plays each testdata/*.txt through a new codec.
func Run(t *testing.T, newCodec func() provider.Codec) {
	for _, path := range Paths(t, "testdata") {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { play(t, newCodec(), Load(t, path)) })
	}
}

// Paths lists the transcripts in a directory, which must have some.
func Paths(tb testing.TB, dir string) []string {
	found, err := filepath.Glob(filepath.Join(dir, "*.txt"))
	if len(found) == 0 {
		tb.Fatalf("there are no transcripts in %s: %v", dir, err)
	}
	return found
}

// Load reads a transcript, with its parts in place and without its comments.
func Load(tb testing.TB, path string) (lines []Line) {
	text, err := os.ReadFile(path) //nolint:gosec // a test names its own files
	if err != nil {
		tb.Fatal(err)
	}
	for i, raw := range strings.Split(string(text), "\n") {
		switch mark, rest, _ := strings.Cut(strings.TrimSpace(raw), " "); mark {
		case "", "#":
		case "+":
			lines = append(lines, Load(tb, filepath.Join(filepath.Dir(path), rest+".part"))...)
		default:
			lines = append(lines, Line{Place: fmt.Sprintf("%s:%d", path, i+1), Mark: mark, Text: rest})
		}
	}
	return lines
}

func play(t *testing.T, codec provider.Codec, lines []Line) {
	var step provider.Step
	expectNoMore := func(place string) {
		if len(step.Events)+len(step.Lines) > 0 {
			t.Fatalf("before %s, the codec also gave %+v and wrote %s", place, step.Events, step.Lines)
		}
	}
	for _, l := range lines {
		switch l.Mark {
		case "!":
			expectNoMore(l.Place)
			step = codec.Encode(l.Command(t))
		case "<", "?":
			expectNoMore(l.Place)
			var err error
			buffer := []byte(l.Text)
			step, err = codec.Decode(buffer)
			if (err != nil) != (l.Mark == "?") {
				t.Fatalf("%s: the error is %v", l.Place, err)
			}
			clear(buffer) // a codec must not have kept it
		case ">":
			expect(t, l, l.Text, shift(t, l, &step.Lines))
		case "=":
			expectEvent(t, l, shift(t, l, &step.Events))
		default:
			t.Fatalf("%s: unknown mark %q", l.Place, l.Mark)
		}
	}
	expectNoMore("the end")
}

func shift[T any](t *testing.T, l Line, queue *[]T) T {
	if len(*queue) == 0 {
		t.Fatalf("%s: the codec did not give %s", l.Place, l.Text)
	}
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}

// Command returns what a line marked "!" says.
func (l Line) Command(t *testing.T) provider.Command {
	name, fields, _ := strings.Cut(l.Text, " ")
	for _, known := range commands {
		if kind := reflect.TypeOf(known); kind.Name() == name {
			value := reflect.New(kind)
			if err := json.Unmarshal([]byte(fields), value.Interface()); err != nil {
				t.Fatalf("%s: %v", l.Place, err)
			}
			made, _ := reflect.TypeAssert[provider.Command](value.Elem())
			return made
		}
	}
	t.Fatalf("%s: unknown command %q", l.Place, name)
	return nil
}

func expectEvent(t *testing.T, l Line, event provider.Event) {
	speaker := cmp.Or(event.From.Run, "-")
	if event.From.Subagent != "" {
		speaker = "sub:" + event.From.Subagent
	}
	head := speaker + " " + reflect.TypeOf(event.Fact).Name()
	fields, err := json.Marshal(event.Fact)
	want, found := strings.CutPrefix(l.Text, head)
	if err != nil || !found {
		t.Fatalf("%s:\n got %s %+v\nwant %s", l.Place, head, event.Fact, l.Text)
	}
	if want != "" {
		expect(t, l, want, fields)
	}
}

func expect(t *testing.T, l Line, want string, got []byte) {
	var wanted, gotten any
	if err := cmp.Or(json.Unmarshal([]byte(want), &wanted), json.Unmarshal(got, &gotten)); err != nil {
		t.Fatalf("%s: %v", l.Place, err)
	}
	if !matches(wanted, gotten) {
		t.Fatalf("%s:\n got %s\nwant %s", l.Place, got, want)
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
