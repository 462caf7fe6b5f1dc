package shim

import (
	"iter"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Sizes are in bytes of the provider's output. Only an item's text is split, so any other event can exceed them.
const (
	// maxBatch bounds the commit that another thread's Stop may have to wait behind.
	maxBatch = 256 << 10
	// maxInFlight lets one full batch be sent while another commits. It is also all that an
	// attached shim reads ahead, so a flood waits in the provider's pipe and not in memory.
	maxInFlight = 2 * maxBatch
	// maxBatchesInFlight has a trickle of small writes share commits.
	maxBatchesInFlight = 4
	// maxSpooled is what a detached shim keeps. Past it, the provider's writes block.
	maxSpooled = 32 << 20
	// maxPiece is the most text that one event has, so that a huge message is many ordinary commits.
	maxPiece = maxBatch / 4
	// eventSize is what an event counts for, beside the line that it came from.
	eventSize = 64
)

// spool holds the events that are not known to be stored.
type spool struct {
	stored  uint64  // the number of the last batch that is
	batches []batch // all after it
	size    int     // of those
	sent    int     // how many of them the present link has had

	lingering bool // the last batch has nothing urgent, and waits a moment for more
}

type batch struct {
	events   []provider.Event
	size     int
	reserved bool // one of its events is still to come, so neither it nor any later can be sent
	sealed   bool // some daemon may have it, so it can no longer change
}

func (s *spool) last() uint64 { return s.stored + uint64(len(s.batches)) }

// push adds an event, or one for each piece of a long text.
func (s *spool) push(event provider.Event, lineSize int) {
	text, _ := event.Fact.(provider.ItemText)
	if len(text.Text) <= maxPiece {
		s.pushWhole(event, lineSize)
		return
	}
	for piece := range record.Pieces(text.Text, maxPiece) {
		event.Fact = provider.ItemText{Ref: text.Ref, Text: piece}
		s.pushWhole(event, len(piece))
	}
}

// pushWhole adds an event to the last batch, or to a new one.
func (s *spool) pushWhole(event provider.Event, lineSize int) {
	if n := len(s.batches); n == 0 || s.batches[n-1].sealed || s.batches[n-1].size >= maxBatch {
		s.batches = append(s.batches, batch{})
	}
	b := &s.batches[len(s.batches)-1]
	b.events = append(b.events, event)
	b.size += eventSize + lineSize
	s.size += eventSize + lineSize
	s.lingering = false
}

// reserve begins a batch with a place for an event that is not yet known.
func (s *spool) reserve() {
	s.batches = append(s.batches, batch{events: []provider.Event{{}}, size: eventSize, reserved: true})
	s.size += eventSize
	s.lingering = false
}

// firstReserved returns -1 if there is none.
func (s *spool) firstReserved() int {
	return slices.IndexFunc(s.batches, func(b batch) bool { return b.reserved })
}

func (s *spool) fillReserved(event provider.Event) {
	b := &s.batches[s.firstReserved()]
	b.events[slices.IndexFunc(b.events, func(e provider.Event) bool { return e.Fact == nil })] = event
	b.reserved = false
}

// pushBeforeReserved is push, for an event that must come before any that is still to come.
func (s *spool) pushBeforeReserved(event provider.Event) {
	i := s.firstReserved()
	if i < 0 {
		s.push(event, 0)
		return
	}
	b := &s.batches[i]
	b.events = slices.Insert(b.events, 0, event)
	b.size += eventSize
	s.size += eventSize
}

// pushLingering is for an event that nothing waits on. It can then share a frame and a commit with the provider's next step.
func (s *spool) pushLingering(event provider.Event) {
	nothingUrgent := s.lingering || s.sent == len(s.batches)
	s.push(event, 0)
	s.lingering = nothingUrgent
}

func (s *spool) hasRoom(attached bool) bool {
	if attached {
		return s.size < maxInFlight
	}
	return s.size < maxSpooled
}

// sendable yields the batches that the link has room for, or all, and takes them as sent.
func (s *spool) sendable(all bool) iter.Seq[link.Batch] {
	return func(yield func(link.Batch) bool) {
		for s.sent < len(s.batches) && !s.batches[s.sent].reserved && (all || s.nextIsDue()) {
			b := &s.batches[s.sent]
			if !b.sealed {
				b.events = joinText(b.events)
				b.sealed = true
			}
			s.sent++
			if !yield(link.Batch{Number: s.stored + uint64(s.sent), Events: b.events}) {
				return
			}
		}
	}
}

func (s *spool) nextIsDue() bool {
	if s.lingering && s.sent == len(s.batches)-1 {
		return false
	}
	inFlight := 0
	for _, b := range s.batches[:s.sent] {
		inFlight += b.size
	}
	return s.sent < maxBatchesInFlight && inFlight < maxInFlight
}

// continuesFrom reports whether a store that has the batches up to a cursor can be given all the rest.
func (s *spool) continuesFrom(cursor uint64) bool { return s.stored <= cursor && cursor <= s.last() }

// forget drops the batches up to a cursor.
func (s *spool) forget(cursor uint64) {
	for s.stored < cursor && len(s.batches) > 0 {
		s.size -= s.batches[0].size
		s.batches[0] = batch{}
		s.batches = s.batches[1:]
		s.stored++
		s.sent--
	}
}

func (s *spool) resendAfter(cursor uint64) {
	s.forget(cursor)
	s.sent = 0
}

// joinText joins consecutive text for one item, so that a thousand chunks cost
// the link, the ledger, the store and every client one append.
func joinText(events []provider.Event) (joined []provider.Event) {
	for len(events) > 0 {
		event := events[0]
		count := 1
		if first, isText := event.Fact.(provider.ItemText); isText {
			pieces := []string{first.Text}
			for _, next := range events[1:] {
				text, isText := next.Fact.(provider.ItemText)
				if !isText || text.Ref != first.Ref || next.From != event.From {
					break
				}
				pieces = append(pieces, text.Text)
			}
			event.Fact = provider.ItemText{Ref: first.Ref, Text: strings.Join(pieces, ""), Joined: len(pieces) - 1}
			count = len(pieces)
		}
		joined = append(joined, event)
		events = events[count:]
	}
	return joined
}
