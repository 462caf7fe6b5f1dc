package linkio

import (
	"math"
	"reflect"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// tagged has every type that travels in an interface. Its place here is its tag, and so part of link.Version.
var tagged = []any{
	link.Attach{}, link.Command{}, link.Ack{}, link.Sync{}, link.Result{}, link.HandOver{}, link.End{},
	link.Refused{}, link.Batch{}, link.Synced{}, link.Call{}, link.HungUp{},

	provider.Prompt{}, provider.Steer{}, provider.Interrupt{}, provider.Answer{}, provider.Cancel{}, provider.StopSubagent{}, provider.Probe{},

	provider.Started{}, provider.Wrote{}, provider.Collected{}, provider.Failed{}, provider.Exceeded{}, provider.Panicked{},
	provider.Checkpointed{}, provider.SetUp{},
	provider.Ready{}, provider.Switched{}, provider.TurnStarted{}, provider.Busy{}, provider.TurnEnded{},
	provider.Spent{}, provider.Filled{}, provider.Limited{}, provider.FellBack{}, provider.Planned{}, provider.Listed{},
	provider.Steered{}, provider.ItemStarted{}, provider.ItemText{}, provider.ItemEnded{}, provider.Notice{}, provider.Asked{},
	provider.LeftQuestion{}, provider.Withdrew{}, provider.SubagentStarted{}, provider.SubagentEnded{}, provider.Probed{},
}

// firstTag begins a range that CBOR's registry leaves unassigned.
const firstTag = 52_000

// modes is made on first use, since most runs of the program have no link.
var modes = sync.OnceValues(func() (cbor.UserBufferEncMode, cbor.DecMode) {
	tags := cbor.NewTagSet()
	for i, value := range tagged {
		must(tags.Add(cbor.TagOptions{EncTag: cbor.EncTagRequired, DecTag: cbor.DecTagRequired}, reflect.TypeOf(value), firstTag+uint64(i)))
	}
	encoder, err := cbor.EncOptions{Time: cbor.TimeUnixDynamic}.UserBufferEncModeWithTags(tags)
	must(err)
	// An environment or a path is bytes, whatever Go's type for it.
	decoder, err := cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32}.DecModeWithTags(tags)
	must(err)
	return encoder, decoder
})

// must is for the options above, which are constant.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func decode[T any](encoded []byte) (frame T, _ error) {
	_, decoder := modes()
	if err := decoder.Unmarshal(encoded, &frame); err != nil {
		return frame, err
	}
	frame = byValue(frame)
	switch f := any(frame).(type) {
	case link.Command:
		f.Command = byValue(f.Command)
		frame = any(f).(T)
	case link.Batch:
		for i := range f.Events {
			f.Events[i].Fact = byValue(f.Events[i].Fact)
		}
	}
	return frame, nil
}

// byValue is for an interface, which the library fills with a pointer.
func byValue[T any](decoded T) T {
	if v := reflect.ValueOf(decoded); v.Kind() == reflect.Pointer && !v.IsNil() {
		return v.Elem().Interface().(T)
	}
	return decoded
}
