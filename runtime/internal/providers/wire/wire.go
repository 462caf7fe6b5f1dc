// Package wire decodes the JSON that every line of a provider's output goes through, which
// is most of the cost of streaming. It knows no protocol.
package wire

import (
	"encoding/json"

	quick "github.com/segmentio/encoding/json"
)

// maxDepth is how deeply encoding/json lets a value nest. The quick decoder has no
// such limit, and would overflow the stack, so it gets only what is too short to pass it.
const maxDepth = 10_000

// Unmarshal is json.Unmarshal, some three times as fast on a short line.
func Unmarshal(data []byte, into any) error {
	if len(data) <= maxDepth && quick.Unmarshal(data, into) == nil {
		return nil
	}
	return json.Unmarshal(data, into) // which also goes on past a field of the wrong type, as codecs need
}
