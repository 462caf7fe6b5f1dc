package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/abridge"
)

const (
	// sendTimeout is how long a target has for one notification.
	sendTimeout = 10 * time.Second
	// maxSummary is how much of a title or a command is in a message's text, in bytes.
	maxSummary = 120
	// maxMessage is the size of an encoded message, in bytes. ntfy refuses to fill a template from 32 KiB or more.
	maxMessage = 32_000
)

// poster follows no redirect, which would turn the POST into a GET with no body, and hand on the URL as its Referer.
var poster = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// message is what a target is sent.
type message struct {
	Event  string `json:"event"`
	Record any    `json:"record"`
	Link   string `json:"link"`
	Text   string `json:"text"` // one line, for a person
}

// encode cuts the record to the room that the rest leaves.
func (m message) encode() []byte {
	whole := m.Record
	m.Record = nil
	m.Record = abridge.Record(whole, maxMessage-len(abridge.Encode(m)))
	return abridge.Encode(m)
}

// compose reads the record afresh, since the occasion may have passed.
func (n *notifier) compose(o occasion) (m message, stillTrue bool) {
	r, err := n.Store.Get(o.ID)
	if err != nil {
		return m, false
	}
	found, err := n.Store.Get(r.Head().ThreadID())
	if err != nil {
		return m, false
	}
	thread := found.(record.Thread)
	m = message{Event: o.Event, Record: r, Link: n.BaseURL + "/#/" + record.KindOf(o.ID).Name() + "s/" + o.ID}
	agent := thread.Provider
	if thread.Worker != "" {
		agent += " on worker " + thread.Worker
	}
	if request, isRequest := r.(record.Request); isRequest {
		m.Record = request.Preview()
		m.Text = fmt.Sprintf("%s asks in %s: %s", agent, brief(thread.Title), brief(cmp.Or(request.Command, request.Title, request.Tool)))
		return m, request.Live()
	}
	m.Text = fmt.Sprintf("%s is idle in %s", agent, brief(thread.Title))
	if thread.LastRun.Cause == record.CauseWorkerLost {
		m.Text += ", since its worker was lost"
	}
	if thread.QueueHeld {
		m.Text += ", and its queued prompts are held"
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return m, n.idledAt[o.ID].Equal(o.At)
}

// brief quotes the start of an agent's or a user's text, with its control characters escaped.
func brief(text string) string {
	if cut := record.Cut(text, maxSummary); cut != text {
		text = cut + "…"
	}
	return fmt.Sprintf("%q", strings.TrimSpace(text))
}

func (t Target) send(ctx context.Context, m message) error {
	body := m.encode()
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if t.URL == "" {
		cmd := exec.CommandContext(ctx, t.Command[0], t.Command[1:]...)
		cmd.Stdin = bytes.NewReader(append(body, '\n'))
		cmd.WaitDelay = time.Second
		killAsGroup(cmd)
		return cmd.Run()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.URL, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := poster.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the reply had the status %d", response.StatusCode)
	}
	return nil
}

// withoutURL keeps a URL out of the log, since that of a webhook or a topic is its password.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
