package codex

import (
	"strconv"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

func TestTranscripts(t *testing.T) { transcript.Run(t, New) }

func FuzzDecode(f *testing.F) { transcript.Fuzz(f, New) }

func TestHistoryIsBounded(t *testing.T) {
	c := &codec{root: "T"}
	for i := range maxHistory + 1 {
		c.remember(strconv.Itoa(i), &run{from: provider.Speaker{Run: "r" + strconv.Itoa(i)}})
	}
	if got := c.speaker(origin{Thread: "T", Turn: "1"}); got.Run != "r1" {
		t.Errorf("the oldest turn that is kept speaks as %+v", got)
	}
	if got := c.speaker(origin{Thread: "T", Turn: "0"}); got.Subagent == "" || len(c.history) != maxHistory {
		t.Errorf("with %d turns kept, a forgotten one speaks as %+v", len(c.history), got)
	}
}
