package pi

import "github.com/reeve-runtime/reeve/actors/provider"

// compactionStarted repeats an abort, which misses a compaction that Pi is still preparing.
func (c *codec) compactionStarted(step *provider.Step) {
	if c.turn != nil && c.turn.interrupted {
		c.interrupt(step)
	}
}

type compactionEnd struct {
	Aborted bool   `json:"aborted"`
	Problem string `json:"errorMessage"`
	Result  struct {
		Usage usage `json:"usage"`
		Left  int64 `json:"estimatedTokensAfter"`
	} `json:"result"`
}

func (c *codec) compactionEnded(step *provider.Step, event compactionEnd) {
	spend(step, event.Result.Usage.count())
	c.reportContext(step, event.Result.Left)
	switch {
	case event.Aborted:
	case event.Problem != "":
		step.Emit(latest, provider.Notice{Text: "Pi could not compact the conversation: " + event.Problem})
	default:
		step.Emit(latest, provider.Notice{Text: "Pi has compacted the conversation."})
	}
}
