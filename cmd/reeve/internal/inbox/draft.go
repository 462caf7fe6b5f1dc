package inbox

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// draft is the next prompt of one thread.
type draft struct {
	screen.Editor
	isHasty bool   // it was begun just as a card came or went
	sending string // until the daemon has replied
	retry   retryKey[sentPrompt]
}

type sentPrompt struct {
	text  string
	steer bool
}

// retryKey makes a command whose reply was lost take effect once, if a person gives it again.
type retryKey[Command comparable] struct {
	command Command
	key     string
}

func (r *retryKey[Command]) of(command Command) client.Option {
	if r.key == "" || r.command != command {
		r.command = command
		r.key = rand.Text()
	}
	return client.IdempotencyKey(r.key)
}

// finish forgets the key, unless it is not known what became of the command.
func (r *retryKey[Command]) finish(err error) {
	if err == nil || stream.IsRefusal(err) {
		*r = retryKey[Command]{}
	}
}

func (d *desk) draft() *draft { return d.draftOf(d.thread.ID) }

func (d *desk) draftOf(thread string) *draft {
	if d.drafts[thread] == nil {
		d.drafts[thread] = new(draft)
	}
	return d.drafts[thread]
}

func (d *desk) pressDraft(key tea.KeyPressMsg) {
	draft := d.draft()
	switch key.String() {
	case "esc":
		d.close()
	case "tab":
		if d.card == nil || d.card.isSent {
			d.warn("No request is waiting here.")
			return
		}
		d.focus = onAnswer
		d.pane.isBack = false
	case "enter":
		d.sendDraft(false)
	case "ctrl+s", "ctrl+enter":
		d.sendDraft(true)
	default:
		if draft.IsEmpty() {
			draft.isHasty = d.fresh.IsUp()
		}
		d.edit(&draft.Editor, key)
	}
}

func (d *desk) sendDraft(steer bool) {
	draft := d.draft()
	text := draft.Text()
	switch {
	case strings.TrimSpace(text) == "" || !d.isLive():
		return
	case draft.sending != "":
		d.warn("The last prompt is still being sent.")
		return
	case d.typing.Blocks(), draft.isHasty && card.IsBareAnswer(text):
		draft.isHasty = false
		d.typing.Raise(settleTime)
		d.warn("That was typed as a request came or went, so it answers nothing. Enter sends it as a prompt.")
		return
	}
	d.deliverDraft(d.thread, steer)
	d.pane.isBack = false
	if !d.isOpen {
		d.focus = onList
	}
	if d.card != nil {
		d.card.wasOffered = false
		d.fresh.Raise(settleTime)
	}
}

// deliverDraft empties it at once, so that the next can be typed. A prompt that is refused is put back.
func (d *desk) deliverDraft(thread record.Thread, steer bool) {
	draft := d.draftOf(thread.ID)
	text := draft.Text()
	draft.sending = text
	draft.Set("")
	key := draft.retry.of(sentPrompt{text, steer})
	d.call(func(ctx context.Context) sequel {
		run, err := d.daemon.Send(ctx, thread.ID, record.Send{Prompt: text, Steer: steer}, key)
		return func() {
			draft.sending = ""
			draft.retry.finish(err)
			switch {
			case err != nil:
				draft.Set(strings.TrimSuffix(text+"\n"+draft.Text(), "\n"))
				d.warn("Not sent, and kept: " + err.Error())
			case steer && run.Status == record.Queued && thread.Status != record.Idle:
				d.tell("Queued, since this turn cannot be steered.")
			}
		}
	})
}

// printUnsent leaves in the terminal what would otherwise go with the screen.
func (d *desk) printUnsent(console *term.Console) {
	show := func(heading, text string) {
		if strings.TrimSpace(text) != "" {
			console.Hint(heading)
			console.Block("", term.Plain, term.Prose(text))
		}
	}
	for _, thread := range slices.Sorted(maps.Keys(d.drafts)) {
		show("This may not have reached "+thread+":", d.drafts[thread].sending)
		show("This was not sent to "+thread+":", d.drafts[thread].Text())
	}
	for _, c := range append(slices.Collect(maps.Values(d.cards)), d.card) {
		if c != nil && !card.IsBareAnswer(c.typed()) {
			show("This was typed for "+c.request.ID+":", c.typed())
		}
	}
	show("This was typed for a new thread:", d.form.prompt.Text())
}
