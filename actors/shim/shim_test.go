package shim

import (
	"bytes"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// The simulator tests a machine's orderings. These tests are of its sizes, which that never reaches.

// spawner takes each line for the start of a subagent.
type spawner struct{}

func (spawner) Encode(provider.Command) provider.Step { return provider.Step{} }

func (spawner) Decode(line []byte) (provider.Step, error) {
	return provider.Step{Events: []provider.Event{{Fact: provider.SubagentStarted{Ref: string(bytes.TrimSpace(line))}}}}, nil
}

func attached() *Machine {
	m := New(Config{Link: 1, Stderr: func() string { return "" }})
	m.Step(Received{Link: 1, Frame: link.Attach{Generation: 1, Lease: time.Minute}})
	m.Step(Prepared{Codec: spawner{}})
	return m
}

func batchesIn(actions []Action) (batches []link.Batch) {
	for _, action := range actions {
		send, _ := action.(Send)
		if batch, isBatch := send.Frame.(link.Batch); isBatch {
			batches = append(batches, batch)
		}
	}
	return batches
}

const lineSize = 64 << 10

// flood gives a machine lines for as long as it asks, and returns how many.
func flood(m *Machine) (lines int) {
	for ; m.reading; lines++ {
		line := append([]byte(strconv.Itoa(lines)), bytes.Repeat([]byte(" "), lineSize)...)
		m.Step(Read{Lines: [][]byte{line[:lineSize]}})
	}
	return lines
}

func TestAFloodWaitsInThePipeUntilItIsStored(t *testing.T) {
	if read := flood(attached()) * lineSize; read != maxInFlight {
		t.Errorf("it read %d bytes", read)
	}
}

func TestADetachedShimKeepsABoundedSpoolAndThenForgetsIt(t *testing.T) {
	m := attached()
	m.Step(Broke{Link: 1})
	lines := flood(m)
	if lines*lineSize != maxSpooled {
		t.Errorf("it read %d bytes", lines*lineSize)
	}

	heard := 0
	onTheLink := batchesIn(m.Step(Received{Link: 2, Frame: link.Attach{Generation: 2}}))
	for len(onTheLink) > 0 {
		if len(onTheLink) > maxBatchesInFlight {
			t.Fatalf("%d batches are on the link", len(onTheLink))
		}
		for _, event := range onTheLink[0].Events {
			if ref := event.Fact.(provider.SubagentStarted).Ref; ref != strconv.Itoa(heard) {
				t.Fatalf("event %d is %s", heard, ref)
			}
			heard++
		}
		ack := link.Ack{Cursor: onTheLink[0].Number}
		onTheLink = append(onTheLink[1:], batchesIn(m.Step(Received{Link: 2, Frame: ack}))...)
	}
	if heard != lines || m.spool.size > 0 || len(m.announced) > 0 || !m.reading {
		t.Errorf("it sent %d of %d, and keeps %d bytes and %d starts", heard, lines, m.spool.size, len(m.announced))
	}
}

func TestTheNoteOfAWriteWaitsAMomentForTheProvidersNextStep(t *testing.T) {
	m := attached()
	if sent := batchesIn(m.Step(Wrote{Command: 1})); len(sent) > 0 {
		t.Errorf("at once, it sent %v", sent)
	}
	if sent := batchesIn(m.Step(Read{Lines: [][]byte{[]byte("a")}})); len(sent) != 1 || len(sent[0].Events) != 2 {
		t.Errorf("with the next step, it sent %v", sent)
	}
	m.Step(Wrote{Command: 2})
	if sent := batchesIn(m.Step(Lingered{})); len(sent) != 1 {
		t.Errorf("with none, it sent %v", sent)
	}
}

func TestCallsBeyondTheLimitAreRefused(t *testing.T) {
	m := attached()
	m.Step(Broke{Link: 1})
	for caller := range CallerID(maxCalls) {
		if actions := m.Step(Called{Caller: caller}); len(actions) > 0 {
			t.Fatalf("call %d gave %v", caller, actions)
		}
	}
	if actions := m.Step(Called{Caller: maxCalls}); len(actions) != 1 || !actions[0].(Reply).Failed {
		t.Errorf("one more gave %v", actions)
	}
}

func TestAHugeTextGoesUpInOrdinaryBatches(t *testing.T) {
	var s spool
	text := strings.Repeat("€", 1<<20)
	s.push(provider.Event{Fact: provider.ItemText{Ref: "a", Text: text}}, len(text))
	for batch := range s.sendable(true) {
		piece := batch.Events[0].Fact.(provider.ItemText).Text
		if len(piece) > maxBatch+maxPiece || !utf8.ValidString(piece) || !strings.HasPrefix(text, piece) {
			t.Fatalf("batch %d has %d bytes, or the wrong ones", batch.Number, len(piece))
		}
		text = text[len(piece):]
	}
	if text != "" {
		t.Errorf("%d bytes were not sent", len(text))
	}
}
