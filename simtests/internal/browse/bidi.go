//go:build live && linux

package browse

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// maxMessage has room for a screenshot.
const maxMessage = 32 << 20

type object = map[string]any

// bidi is a connection that speaks WebDriver BiDi.
type bidi struct {
	socket  *websocket.Conn
	lastID  atomic.Int64
	waiting sync.Map // by id, the channel for its reply
}

type bidiMessage struct {
	ID             int64
	Type, Message  string
	Result, Params json.RawMessage
}

func dialBiDi(ctx context.Context, url string, onEvent func(params json.RawMessage)) (*bidi, error) {
	socket, _, err := websocket.Dial(ctx, url, nil)
	if err != nil {
		return nil, fmt.Errorf("connecting to Firefox: %w", err)
	}
	socket.SetReadLimit(maxMessage)
	b := &bidi{socket: socket}
	go func() {
		for {
			var message bidiMessage
			if wsjson.Read(context.WithoutCancel(ctx), socket, &message) != nil {
				return
			}
			if message.Type == "event" {
				onEvent(message.Params)
			} else if reply, awaited := b.waiting.Load(message.ID); awaited {
				reply.(chan bidiMessage) <- message
			}
		}
	}()
	return b, nil
}

func (b *bidi) call(ctx context.Context, method string, params object, result any) error {
	id, reply := b.lastID.Add(1), make(chan bidiMessage, 1)
	b.waiting.Store(id, reply)
	defer b.waiting.Delete(id)
	// A write that is cancelled would close the socket, which every test shares.
	if err := wsjson.Write(context.WithoutCancel(ctx), b.socket, object{"id": id, "method": method, "params": params}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case message := <-reply:
		if message.Type == "error" {
			return fmt.Errorf("%s: %s", method, message.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(message.Result, result)
	}
}
