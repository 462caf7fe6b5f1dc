package stub

import (
	"context"
	"os"
	"strings"
)

// flood follows the directives of a provider that misbehaves with its pipes:
//
//	begin              start the line of a chunk
//	pad BYTES PIECE    lengthen it, in a field that nothing keeps, by writes of this size
//	finish TEXT        end it, with the chunk's text
//	create FILE        create FILE, to say how far it has got without writing a line
//	babble             write lines that are not JSON until cancelled
//	mutter             write to stderr until cancelled
//	unread             read no more input after the next message
//	pester N BYTES     make N requests, each of which gets a refusal of this size
func (a *agent) flood(turn context.Context, verb, argument string, count, size int) {
	switch verb {
	case "begin":
		write(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"` + session + `","_meta":{"padding":"`)
	case "pad":
		for piece := strings.Repeat("x", size); count > 0; count -= size {
			write(piece)
		}
	case "finish":
		write(`"},"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"` + argument + "\"}}}}\n")
	case "create":
		check(os.WriteFile(argument, nil, 0o600))
	case "babble":
		for lines := strings.Repeat("babble\n", 1000); turn.Err() == nil; {
			write(lines)
		}
	case "mutter":
		for words := strings.Repeat("mutter ", 1000); turn.Err() == nil; {
			_, err := os.Stderr.WriteString(words)
			check(err)
		}
	case "unread":
		a.mu.Lock() // for good, and receive needs it
	case "pester":
		for i := range count {
			send(object{"id": i, "method": strings.Repeat("m", size)})
		}
	}
}
