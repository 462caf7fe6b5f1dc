package shimhost

import (
	"errors"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/shim"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
)

// acceptRetry is the pause after a failure to accept, as for want of a descriptor.
const acceptRetry = 100 * time.Millisecond

// Accept serves the links of later daemons, until the shim is ending. refusal says why a peer is none, or gives "".
func (h *Host) Accept(refusal func(peer net.Conn) string) {
	for {
		stream, err := h.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(acceptRetry)
			continue
		}
		conn := linkio.New()
		conn.Start(stream)
		if reason := refusal(stream); reason != "" {
			conn.Send(link.Refused{Reason: reason})
			conn.Close()
			continue
		}
		go h.readLink(h.addLink(conn), conn)
	}
}

func (h *Host) addLink(conn *linkio.Conn) shim.LinkID {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastLink++
	h.links[h.lastLink] = conn
	return h.lastLink
}

func (h *Host) readLink(id shim.LinkID, conn *linkio.Conn) {
	for {
		frame, err := linkio.Receive[link.Down](conn)
		if err != nil {
			break
		}
		h.step(shim.Received{Link: id, Frame: frame})
	}
	h.step(shim.Broke{Link: id})
	conn.Close()
	<-conn.Closed()
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.links, id)
}

// CloseLinks returns once all that was sent on them is written.
func (h *Host) CloseLinks() {
	h.mu.Lock()
	open := slices.Collect(maps.Values(h.links))
	h.mu.Unlock()
	for _, conn := range open {
		conn.Close()
		<-conn.Closed()
	}
}
