package linkio

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/wireshape"
)

func pair(t *testing.T) (a, b *Conn) {
	one, other := net.Pipe()
	a = New()
	b = New()
	a.Start(one)
	b.Start(other)
	t.Cleanup(func() {
		_ = one.Close()
		_ = other.Close()
	})
	return a, b
}

func TestFramesArriveAsTheyWereSentAndThenTheEnd(t *testing.T) {
	answer := provider.Answer{Ref: "1", Verdict: record.Verdict{Decision: record.Allow, Answers: map[string][]string{"q": {"a"}}, Content: []byte(`{ "a": "<" }`)}}
	asked := provider.Asked{Ref: "1", Scopes: []string{"not UTF-8: \xff"}, Ask: record.Ask{Kind: record.RequestTool, Decisions: []record.Decision{}}}
	down := []link.Down{link.Attach{Generation: 2, Lease: 3}, link.Command{Number: 1, Command: answer}, link.End{}}
	up := link.Batch{Number: 1, Events: []provider.Event{{From: provider.Speaker{Run: "r"}, Fact: asked}, {Fact: provider.Started{PID: 7}}}}
	daemon, shim := pair(t)
	shim.Send(up)
	if got, err := Receive[link.Up](daemon); err != nil || !reflect.DeepEqual(got, up) {
		t.Errorf("got %#v, %v", got, err)
	}
	for _, frame := range down {
		daemon.Send(frame)
	}
	daemon.Close()
	for _, want := range down {
		if got, err := Receive[link.Down](shim); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v", got, err)
		}
	}
	if _, err := Receive[link.Down](shim); err == nil || errors.Is(err, ErrForeign) {
		t.Errorf("the end gave %v", err)
	}
}

func TestWhatCannotBeUnderstoodIsToldFromABreak(t *testing.T) {
	for stream, want := range map[string]string{
		greeting + "\x00\x00\x00\x63":                               "has version 99",
		"HTTP/1.1 400 Bad Request":                                  "is not Reeve",
		greeting + "\x00\x00\x00\x01" + "\xff\xff\xff\xff":          "a frame has",
		greeting + "\x00\x00\x00\x01" + "\x00\x00\x00\x01" + "\xff": "cbor",
	} {
		ours, theirs := net.Pipe()
		c := New()
		c.Start(ours)
		go func() { _, _ = theirs.Write([]byte(stream)) }()
		if _, err := Receive[link.Up](c); !errors.Is(err, ErrForeign) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", stream, err)
		}
		_ = theirs.Close()
	}
}

func TestEveryFrameCommandAndFactHasATag(t *testing.T) {
	stayInTheShim := []string{"Open", "Broken", "Unresumable"}
	files, _ := filepath.Glob("../../../actors/*/*.go")
	found := 0
	for _, file := range files {
		source, _ := os.ReadFile(file)
		for _, match := range regexp.MustCompile(`func \((\w+)\) (?:up|down|fact|command)\(\)`).FindAllStringSubmatch(string(source), -1) {
			found++
			if !slices.Contains(stayInTheShim, match[1]) && !slices.ContainsFunc(tagged, func(v any) bool { return reflect.TypeOf(v).Name() == match[1] }) {
				t.Errorf("%s has none", match[1])
			}
		}
	}
	if found != len(tagged)+len(stayInTheShim) {
		t.Errorf("the source has %d types, and %d are tagged", found, len(tagged))
	}
}

// A daemon serves the shims of the last release, which have that release's types.
func TestTheFramesAreThoseOfTheirVersion(t *testing.T) {
	if got := fmt.Sprintf("version %d is %s", link.Version, wireshape.Digest(tagged...)); got != "version 1 is aec8a2ddcdaa422b" {
		t.Errorf("%s: if the frames of this version have been released, give the new ones the next", got)
	}
}

// timesAllocated gives how much a function allocates, as a multiple of a size.
func timesAllocated(size int, do func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(size)
}

func TestALargeFrameIsCopiedFewTimes(t *testing.T) {
	const size = 8 << 20
	sent := link.Batch{Events: []provider.Event{{Fact: provider.ItemText{Text: strings.Repeat("x", size)}}}}
	var stream bytes.Buffer
	if err := WriteOne(&stream, sent); err != nil {
		t.Fatal(err)
	}
	for _, limit := range []int{0, 2 * size} {
		var (
			got link.Up
			err error
		)
		times := timesAllocated(size, func() { got, err = ReadOne[link.Up](bytes.NewReader(stream.Bytes()), limit) })
		if err != nil || !reflect.DeepEqual(got, sent) || times > 2.5 {
			t.Errorf("with a limit of %d, reading took %.1f times its size: %v", limit, times, err)
		}
	}
	var err error
	times := timesAllocated(size, func() { _, err = ReadOne[link.Up](bytes.NewReader(stream.Bytes()[:100]), 2*size) })
	if err == nil || times > 0.25 {
		t.Errorf("a frame that never came was given %.1f times its size: %v", times, err)
	}
}

func TestALargeFrameIsKeptOnlyAsItsContent(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var stream bytes.Buffer
	if err := WriteOne(&stream, strings.Repeat("x", minCollected)); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	text, err := ReadOne[string](&stream, 0)
	runtime.ReadMemStats(&after)
	if err != nil || len(text) != minCollected || after.HeapAlloc > before.HeapAlloc+minCollected*3/2 {
		t.Errorf("a text of %d bytes took the heap from %d to %d: %v", len(text), before.HeapAlloc, after.HeapAlloc, err)
	}
	runtime.KeepAlive(&stream)
}
