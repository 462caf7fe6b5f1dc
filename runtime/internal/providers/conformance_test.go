package providers

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

// The conformance suite replays what the live suite has recorded of each tested provider, in
// testdata/PROVIDER/SCENARIO.txt. A name like SCENARIO.v2.txt is another take of the same scenario.

const howToRecord = "go test -tags live ./simtests/live -run TestRecord -record"

// sample is a transcript, as the suite's checks need it.
type sample struct {
	protocol, path string
	inputs         []input
	exchanges      []exchange
}

func forEachSample(t *testing.T, protocol, dir string, test func(*testing.T, sample)) {
	for _, path := range transcript.Paths(t, dir) {
		t.Run(strings.TrimSuffix(strings.Replace(filepath.ToSlash(path), "testdata/", "", 1), ".txt"), func(t *testing.T) {
			inputs := inputsOf(t, transcript.Load(t, path))
			test(t, sample{protocol, path, inputs, replay(protocol, inputs)})
		})
	}
}

func testedPresets() []preset {
	return slices.DeleteFunc(slices.Clone(presets), func(p preset) bool { return p.Tested == "" })
}

func forEachRecording(t *testing.T, test func(*testing.T, sample)) {
	for _, p := range testedPresets() {
		forEachSample(t, p.protocol, filepath.Join("testdata", p.name), test)
	}
}

// forEachTranscript takes in each codec's own, which were written and not recorded.
func forEachTranscript(t *testing.T, test func(*testing.T, sample)) {
	forEachRecording(t, test)
	for _, protocol := range slices.Sorted(maps.Keys(protocols)) {
		forEachSample(t, protocol, filepath.Join(protocol, "testdata"), test)
	}
}

func TestEveryScenarioIsRecordedAtTheTestedVersion(t *testing.T) {
	for _, p := range testedPresets() {
		for name, o := range outcomes {
			text, err := os.ReadFile(filepath.Join("testdata", p.name, name+".txt"))
			switch can := o.only == nil || slices.Contains(o.only, p.name); {
			case can != (err == nil):
				t.Errorf("%s should have the recording %s: %v, and reading it gives %v. To record: %s", p.name, name, can, err, howToRecord)
			case can && !strings.HasPrefix(string(text), fmt.Sprintf("# Recorded from %s %s ", p.name, p.Tested)):
				t.Errorf("%s/%s is not of version %s. To record: %s", p.name, name, p.Tested, howToRecord)
			}
		}
	}
}

func TestCodecWritesWhatWasSent(t *testing.T) {
	forEachRecording(t, func(t *testing.T, s sample) {
		for _, x := range s.exchanges {
			same := func(written []byte, sent string) bool { return reflect.DeepEqual(parse(written), parse(sent)) }
			if x.garbage || !slices.EqualFunc(x.Lines, x.sent, same) {
				t.Fatalf("%s (garbage: %v):\n got %s\nwant %s\nIf that is meant, try it on the real provider: %s", x.place, x.garbage, x.Lines, x.sent, howToRecord)
			}
		}
	})
}

func TestOutcomes(t *testing.T) {
	forEachRecording(t, func(t *testing.T, s sample) {
		if err := newContract(s.protocol).holdToTheEnd(s.exchanges); err != nil {
			t.Fatal(err)
		}
		scenario, _, _ := strings.Cut(filepath.Base(s.path), ".")
		matches := func(story, pattern string) bool {
			return regexp.MustCompile("^" + strings.ReplaceAll(pattern, "; ", "\n") + "$").MatchString(story)
		}
		if got, want := tell(s.exchanges), outcomes[scenario].stories; !maps.EqualFunc(got, want, matches) {
			t.Errorf("\n got %s\nwant %s", strings.ReplaceAll(fmt.Sprint(got), "\n", "; "), want)
		}
	})
}

func TestContract(t *testing.T) {
	forEachTranscript(t, func(t *testing.T, s sample) {
		if err := newContract(s.protocol).hold(s.exchanges); err != nil {
			t.Error(err)
		}
	})
}

// Every request is answered and cancelled again as soon as it has closed, in whichever way that was.
func TestLateAnswersWriteNothing(t *testing.T) {
	forEachTranscript(t, func(t *testing.T, s sample) {
		for i, x := range s.exchanges {
			for _, ref := range closedBy(x) {
				answer := provider.Answer{Ref: ref}
				answer.Decision = "allow"
				for _, late := range []provider.Command{answer, provider.Cancel{Ref: ref}} {
					if step := s.with(t, i+1, input{command: late}); len(step.Lines)+len(step.Events) > 0 {
						t.Errorf("after %s, %+v gives %s and %+v", x.place, late, step.Lines, step.Events)
					}
				}
			}
		}
	})
}

func closedBy(x exchange) (refs []string) {
	switch command := x.command.(type) {
	case provider.Answer:
		refs = append(refs, command.Ref)
	case provider.Cancel:
		refs = append(refs, command.Ref)
	}
	for _, event := range x.Events {
		if withdrew, ok := event.Fact.(provider.Withdrew); ok {
			refs = append(refs, withdrew.Ref)
		}
	}
	return refs
}

// with puts in one more input, which must change nothing else, and returns what that gave.
func (s sample) with(t *testing.T, at int, extra input) exchange {
	exchanges := replay(s.protocol, slices.Insert(slices.Clone(s.inputs), at, extra))
	added := exchanges[at]
	s.expectSame(t, slices.Delete(exchanges, at, at+1))
	return added
}

func (s sample) expectSame(t *testing.T, exchanges []exchange) {
	for i, want := range s.exchanges {
		if got := exchanges[i]; got.garbage != want.garbage || !reflect.DeepEqual(got.Step, want.Step) {
			t.Fatalf("%s:\n got %+v %s\nwant %+v %s", want.place, got.Events, got.Lines, want.Events, want.Lines)
		}
	}
}

func TestUnknownFieldsChangeNothing(t *testing.T) {
	forEachRecording(t, func(t *testing.T, s sample) {
		inputs := slices.Clone(s.inputs)
		for i, in := range inputs {
			if in.command == nil {
				inputs[i].line = string(withUnknownFields(json.RawMessage(in.line)))
			}
		}
		s.expectSame(t, replay(s.protocol, inputs))
	})
}

// shownWhole names what a person is shown with all its fields: a tool's arguments, and an error's details.
var shownWhole = []string{"input", "rawInput", "args", "arguments", "error"}

// withUnknownFields adds one to every object, at every depth.
func withUnknownFields(value json.RawMessage) json.RawMessage {
	var (
		object map[string]json.RawMessage
		list   []json.RawMessage
	)
	if json.Unmarshal(value, &object) == nil && object != nil {
		for key, member := range object {
			if !slices.Contains(shownWhole, key) {
				object[key] = withUnknownFields(member)
			}
		}
		object["novelty"] = json.RawMessage(`{"type":"novelty"}`)
		value, _ = json.Marshal(object) // its parts have been parsed
	} else if json.Unmarshal(value, &list) == nil && list != nil {
		for i := range list {
			list[i] = withUnknownFields(list[i])
		}
		value, _ = json.Marshal(list)
	}
	return value
}

func TestUnknownMessagesChangeNothing(t *testing.T) {
	forEachTranscript(t, func(t *testing.T, s sample) {
		s.afterEachInput(t, wires[s.protocol].unknownMessages, func(x exchange) bool { return len(x.Lines) == 0 })
	})
}

func TestUnknownRequestsAreRefused(t *testing.T) {
	forEachTranscript(t, func(t *testing.T, s sample) {
		w := wires[s.protocol]
		s.afterEachInput(t, []string{w.unknownRequest}, func(x exchange) bool {
			return len(x.Lines) == 1 && w.reply(parse(x.Lines[0])) == unknownID && w.refuses(parse(x.Lines[0]))
		})
	})
}

// afterEachInput puts the same lines everywhere. They must give no event, and change nothing else.
func (s sample) afterEachInput(t *testing.T, lines []string, isRight func(exchange) bool) {
	var inputs []input
	for _, in := range s.inputs {
		inputs = append(inputs, in)
		for _, line := range lines {
			inputs = append(inputs, input{place: "after " + in.place, line: line})
		}
	}
	var original []exchange
	for i, x := range replay(s.protocol, inputs) {
		if i%(len(lines)+1) == 0 {
			original = append(original, x)
		} else if x.garbage || len(x.Events) > 0 || !isRight(x) {
			t.Fatalf("%s, %s gives %s and %+v (garbage: %v)", x.place, x.line, x.Lines, x.Events, x.garbage)
		}
	}
	s.expectSame(t, original)
}
