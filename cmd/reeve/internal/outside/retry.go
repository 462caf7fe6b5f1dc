package outside

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	// maxAttempts is how often a call is made while the daemon is unavailable, with retryPause between.
	maxAttempts = 10
	retryPause  = 200 * time.Millisecond
	// maxWaitSeconds is the daemon's limit on a wait, which is below the time that an agent gives a tool.
	maxWaitSeconds = 45
)

// callThroughRestarts repeats a call that a restart has cut short. With its key, that has one effect.
func (s *server) callThroughRestarts(ctx context.Context, thread, tool string, arguments json.RawMessage) (record.ToolResult, error) {
	key := client.IdempotencyKey(rand.Text())
	began := time.Now()
	for attempt, rest := 1, arguments; ; attempt++ {
		result, err := s.Daemon.CallTool(ctx, thread, tool, rest, key)
		if attempt == maxAttempts || !isUnavailable(result, err) {
			return result, err
		}
		select {
		case <-ctx.Done():
			return result, err
		case <-time.After(retryPause):
		}
		rest = withWaitLess(arguments, time.Since(began))
	}
}

func isUnavailable(result record.ToolResult, err error) bool {
	var problem record.Problem
	if result.Failed && json.Unmarshal(result.Content, &problem) == nil {
		err = &problem
	}
	return errors.Is(err, record.Unavailable)
}

// withWaitLess keeps a call that is repeated from waiting longer in all than it would have.
func withWaitLess(arguments json.RawMessage, waited time.Duration) json.RawMessage {
	var fields map[string]json.RawMessage
	var seconds int
	if json.Unmarshal(arguments, &fields) != nil || json.Unmarshal(fields["wait_seconds"], &seconds) != nil {
		return arguments
	}
	fields["wait_seconds"] = encode(max(min(seconds, maxWaitSeconds)-int(waited.Seconds()), 0))
	return encode(fields)
}
