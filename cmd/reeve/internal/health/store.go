package health

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// Store says how much room the store has, and warns of what keeps it from lasting.
func (p *Printer) Store(s record.Storage) {
	p.out.Linef("its store takes %s, of which %s is unused; the disk has %s free of %s",
		phrase.Bytes(s.Bytes), phrase.Bytes(s.FreeBytes), phrase.Bytes(s.DiskFreeBytes), phrase.Bytes(s.DiskBytes))
	if s.HistoryRetention > 0 {
		p.out.Linef("a thread is deleted %s after it is archived", phrase.Span(time.Duration(s.HistoryRetention*float64(time.Second))))
	}
	if s.Deletions > 0 {
		p.out.Linef("the text of %s stays in the store until it is compacted, which 'reeve gc' does now", phrase.Plural(s.Deletions, "deletion"))
	}
	if s.CompactionError != "" {
		p.out.Block("", term.Yellow, "the last compaction failed: "+term.Line(s.CompactionError))
	}
	if s.DiskLow {
		p.out.Block("", term.Yellow, "the disk is nearly full, and the daemon stops when it is")
	}
}
