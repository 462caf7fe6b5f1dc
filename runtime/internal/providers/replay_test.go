package providers

import (
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

// input is a command, or else a line from the provider.
type input struct {
	place   string
	command provider.Command
	line    string
	sent    []string // what the transcript says that the codec then wrote
}

// exchange is an input, and what the codec made of it.
type exchange struct {
	input
	provider.Step
	garbage bool
}

func inputsOf(t *testing.T, lines []transcript.Line) (inputs []input) {
	for _, l := range lines {
		switch l.Mark {
		case "!":
			inputs = append(inputs, input{place: l.Place, command: l.Command(t)})
		case "<", "?":
			inputs = append(inputs, input{place: l.Place, line: l.Text})
		case ">":
			last := &inputs[len(inputs)-1]
			last.sent = append(last.sent, l.Text)
		}
	}
	return inputs
}

func replay(protocol string, inputs []input) []exchange {
	return replayOn(protocols[protocol].newCodec(), inputs)
}

func replayOn(codec provider.Codec, inputs []input) []exchange {
	exchanges := make([]exchange, len(inputs))
	for i, in := range inputs {
		if x := &exchanges[i]; in.command != nil {
			x.input = in
			x.Step = codec.Encode(in.command)
		} else {
			buffer := []byte(in.line)
			step, err := codec.Decode(buffer)
			clear(buffer) // a codec must not have kept it
			x.input = in
			x.Step = step
			x.garbage = err != nil
		}
	}
	return exchanges
}
