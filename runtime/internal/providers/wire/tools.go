package wire

import (
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/consent"
)

// ToolTimeout is how long a provider is told to wait for one of Reeve's own tools: well past their longest wait.
const ToolTimeout = 2 * time.Minute

// Output follows a tool whose updates each repeat all of its output so far.
type Output struct{ shown string }

// Added returns what an update adds. Output that replaces the last, such as a rolling tail, is shown only as it ends up.
func (o *Output) Added(output string, final bool) string {
	added, continues := strings.CutPrefix(output, o.shown)
	if !continues {
		if !final || output == "" {
			return ""
		}
		added = "\n" + output
	}
	o.shown = output
	return added
}

// HostOf returns the host and port of the url in a tool's input, or "".
func HostOf(input []byte) string {
	var fetch struct {
		URL string `json:"url"`
	}
	if UnmarshalInput(input, &fetch) != nil {
		return ""
	}
	return consent.HostOfURL(fetch.URL)
}
