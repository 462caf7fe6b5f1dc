package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// This file decides whether a worker that has logged in is served.

const (
	maxSlots = 10_000
	// maxOffer is the size of one as JSON, and maxWord that of each name in it, in bytes.
	maxOffer = 64 << 10
	maxWord  = 100
)

// greet answers a worker's first message, and reports whether it is admitted.
func (c *connection) greet(message []byte) bool {
	h, m := c.hub, c.member
	hello, err := h.readHello(message)
	if err != nil {
		c.refuse(carrier.Welcome{Refusal: err.Error()})
		return false
	}
	h.saving.Lock()
	defer h.saving.Unlock()
	changed := m.row
	changed.Installation = hello.Installation
	changed.Offer = hello.Offer
	err = c.checkSuccession(hello)
	if err == nil && !reflect.DeepEqual(changed, m.row) {
		err = h.save(m.Name, &changed)
	}
	if err != nil {
		c.refuse(carrier.Welcome{Refusal: err.Error(), ForNow: true})
		return false
	}
	var welcome carrier.Welcome
	for _, chore := range worklog.Left(h.Dir.Chores()) {
		welcome.Chores = append(welcome.Chores, chore.Name())
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	m.row = changed
	if c.hasFailed || h.closed {
		return false
	}
	c.reply(welcome)
	c.process = hello.Process
	m.present = c
	m.since = time.Now().UTC()
	m.refused = ""
	h.announce(m)
	h.running.Go(func() { c.keepTakingStock(changed.Name) })
	h.Logger.Info("a worker has joined", "worker", m.Name, "version", hello.Version)
	return true
}

func (h *Hub) readHello(message []byte) (hello carrier.Hello, _ error) {
	// The rest of another version's may have any shape, and is decoded as far as it can be.
	err := json.Unmarshal(message, &hello)
	if hello.Protocol != 0 && (hello.Protocol != carrier.Protocol || hello.Link != link.Version) {
		return hello, fmt.Errorf("the worker is Reeve %.40q, with protocol %d.%d, and the daemon is Reeve %q, with protocol %d.%d: install the same version on both",
			hello.Version, hello.Protocol, hello.Link, h.Version, carrier.Protocol, link.Version)
	}
	if err != nil || hello.Protocol == 0 || !isWord(hello.Installation) {
		return hello, errors.New("its greeting cannot be read")
	}
	return hello, CheckOffer(hello.Offer)
}

func isWord(text string) bool {
	return text != "" && len(text) <= maxWord && !strings.ContainsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) || !unicode.IsPrint(r) })
}

// CheckOffer refuses one that a daemon would.
func CheckOffer(offer carrier.Offer) error {
	encoded, _ := json.Marshal(offer) // it is plain data
	bad := slices.IndexFunc(offer.Labels, func(label string) bool { return !isWord(label) })
	switch {
	case bad >= 0:
		return fmt.Errorf("a label is one word of up to %d bytes, with no comma, and %.100q is not", maxWord, offer.Labels[bad])
	case offer.Slots < 1 || offer.Slots > maxSlots:
		return fmt.Errorf("a worker's max_sessions must be between 1 and %d", maxSlots)
	case len(encoded) > maxOffer || !isWord(offer.Version):
		return errors.New("it has too many labels or providers, or no version")
	}
	return cmp.Or(offer.MaxMode, record.ModeFull).Check()
}

// checkSuccession keeps two machines that have one join string from running a thread each.
func (c *connection) checkSuccession(hello carrier.Hello) error {
	h, m := c.hub, c.member
	h.mu.Lock()
	earlier := m.present
	h.mu.Unlock()
	if earlier != nil && earlier.process == hello.Process {
		earlier.mux.Fail(errHungUp)
	} else if earlier != nil {
		earlier.checkOpen()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case m.removed:
		return errRemoved
	case m.present != nil:
		return fmt.Errorf("another worker is connected as %s, or was a moment ago: each needs a join string of its own", m.Name)
	case hello.Installation != m.Installation && h.Observer.SessionsOn(m.Name) > 0:
		return fmt.Errorf("%s was last on another machine or data directory, where its agents may still be running: this one is admitted once they are given up", m.Name)
	}
	return nil
}

func (c *connection) refuse(welcome carrier.Welcome) {
	c.reply(welcome)
	h, m := c.hub, c.member
	h.mu.Lock()
	defer h.mu.Unlock()
	if m.refused != welcome.Refusal {
		h.Logger.Warn("a worker was refused", "worker", m.Name, "reason", welcome.Refusal)
	}
	m.refused = welcome.Refusal
}

func (c *connection) renewOffer(offer carrier.Offer) {
	h, m := c.hub, c.member
	h.saving.Lock()
	defer h.saving.Unlock()
	before, _ := json.Marshal(m.Offer) // it is plain data
	after, _ := json.Marshal(offer)
	changed := m.row
	changed.Offer = offer
	if string(before) == string(after) || m.removed || CheckOffer(offer) != nil {
		return
	}
	_ = h.save(m.Name, &changed) // the next greeting tries again
	h.mu.Lock()
	defer h.mu.Unlock()
	m.row = changed
	h.announce(m)
}
