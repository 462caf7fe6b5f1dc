package inbox

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// This file is the screen's state, and the one way in which that changes.

const (
	// settleTime is how long something has to be on the screen before a key can have been meant for it.
	settleTime = 500 * time.Millisecond
	// typingPause is the pause that ends text which was typed where there was no line for it.
	typingPause = time.Second
	// noticeTime is how long good news stays. A warning stays until the next key.
	noticeTime = 3 * time.Second
	// callPatience is how long the daemon has for a command. Making a worktree can take much of it.
	callPatience = 2 * time.Minute
	// maxBacklog is how many events wait to be applied, and are applied at once.
	maxBacklog = 256
	// clockTick is how often ages are drawn afresh.
	clockTick = time.Second
)

const notLive = "Nothing can be sent until the daemon is back. What you have typed is kept."

// focus is what takes the keys.
type focus int

const (
	onList focus = iota
	onFilter
	onDraft
	onAnswer
)

type desk struct {
	daemon        *client.Client
	out           *term.Console // says how to paint
	ctx           context.Context
	scope         string // the thread of attach
	mayAddRules   bool
	width, height int
	isBlurred     bool // its terminal is not in front

	events  chan stream.Next
	view    client.View
	wasLive bool
	pending []record.Request // oldest first

	list     *threadList // nil in attach
	selected string      // a thread or a request
	isOpen   bool        // the thread fills the screen
	thread   record.Thread
	pane     pane
	pages    chan feedPage
	card     *shownCard
	cards    map[string]*shownCard // those that are not shown, and have something typed
	drafts   map[string]*draft     // by thread
	form     *threadForm           // kept while it is closed
	marked   record.LastRun        // what was last marked read

	focus         focus
	overlay       overlay
	confirming    *confirmation
	news, warning string

	fresh    screen.Guard // a card has only just come or gone
	moved    screen.Guard // the selection is on a thread that a person may not have chosen
	typing   screen.Guard // text is being typed at the list
	shuffled screen.Guard // the list has only just changed its order
	looking  screen.Guard // the thread has not been on the screen for long enough to be read
	noticed  screen.Guard
	alarm    screen.Alarm

	frame    screen.Block
	commands []tea.Cmd
	failure  error
}

// overlay covers all but the top and the bottom of the screen, and takes every key.
type overlay interface {
	press(key tea.KeyPressMsg)
	draw(height int) screen.Block
	hints() []string
}

// sequel is what to do, back in Update, once a command has waited for something.
type sequel func()

func newDesk(ctx context.Context, daemon *client.Client, out *term.Console, scope string) *desk {
	d := &desk{
		daemon: daemon, out: out, ctx: ctx, scope: scope, selected: scope,
		events: make(chan stream.Next, maxBacklog), pages: make(chan feedPage),
		cards: map[string]*shownCard{}, drafts: map[string]*draft{},
	}
	if scope == "" {
		d.list = new(threadList)
	} else {
		d.thread.ID = scope // for what is typed before the first event
		d.open()
	}
	return d
}

// Init implements tea.Model.
func (d *desk) Init() tea.Cmd {
	go stream.Forward(d.ctx, stream.Follow(d.ctx, d.daemon, d.scope, stream.ForEver), d.events)
	d.awaitEvents()
	d.awaitPage()
	d.awaitTick()
	return d.takeCommands()
}

// Update implements tea.Model. After any message it works out all that follows, and draws it.
func (d *desk) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch m := message.(type) {
	case tea.WindowSizeMsg:
		d.width = m.Width
		d.height = m.Height
	case tea.FocusMsg:
		d.isBlurred = false
	case tea.BlurMsg:
		d.isBlurred = true
	case tea.ResumeMsg:
		d.fresh.Raise(settleTime)
	case tea.KeyPressMsg:
		d.press(m)
	case tea.PasteMsg:
		d.paste(m.Content)
	case sequel:
		m()
	}
	if _, isKey := message.(tea.KeyPressMsg); !isKey && d.card != nil {
		d.card.noteLull()
	}
	d.keepSelection()
	d.followSelection()
	d.chooseCard()
	d.offerAnswer()
	// The alarm is set first, since a guard that came down between the drawing and the setting would wake nobody.
	d.setAlarm()
	d.draw()
	d.markRead()
	d.setAlarm()
	return d, d.takeCommands()
}

// View implements tea.Model.
func (d *desk) View() tea.View { return d.frame.View(d.windowTitle()) }

func (d *desk) setAlarm() {
	guards := []*screen.Guard{&d.fresh, &d.typing, &d.looking, &d.noticed}
	if d.card != nil {
		guards = append(guards, &d.card.glance, &d.card.linger)
	}
	d.issue(d.alarm.Set(guards...))
}

func (d *desk) issue(command tea.Cmd) { d.commands = append(d.commands, command) }

func (d *desk) takeCommands() tea.Cmd {
	commands := tea.Batch(d.commands...)
	d.commands = nil
	return commands
}

// call runs something that waits for the daemon. Only its sequel may touch the desk.
func (d *desk) call(do func(ctx context.Context) sequel) {
	d.issue(func() tea.Msg {
		ctx, cancel := context.WithTimeout(d.ctx, callPatience)
		defer cancel()
		return do(ctx)
	})
}

func (d *desk) awaitTick() {
	d.issue(tea.Tick(clockTick, func(time.Time) tea.Msg { return sequel(d.awaitTick) }))
}

func (d *desk) awaitEvents() {
	d.issue(func() tea.Msg {
		var batch []stream.Next
		for len(batch) == 0 || len(batch) < maxBacklog && len(d.events) > 0 {
			select {
			case next := <-d.events:
				// The feed has the items. Here each piece of text would only cost a drawing.
				next.Event.Change.Items = nil
				next.Event.Change.Text = nil
				if next.Event.Type != record.EventChange || !next.Event.Change.Empty() {
					batch = append(batch, next)
				}
			case <-d.ctx.Done():
				return nil
			}
		}
		return sequel(func() { d.take(batch) })
	})
}

func (d *desk) take(batch []stream.Next) {
	for _, next := range batch {
		switch {
		case next.Err != nil && d.ctx.Err() != nil:
			return
		case next.Err != nil:
			d.fail(next.Err)
			return
		case next.Event.Type == "":
			d.view.Disconnected()
		default:
			d.view.Apply(next.Event)
		}
		d.trackCards(next.Event)
	}
	d.wasLive = d.wasLive || d.view.Live()
	if d.view.Live() && d.warning == notLive {
		d.warning = ""
	}
	if d.scope != "" && d.view.Get(d.scope) == nil {
		d.fail(record.NotFound.Errorf("%s was deleted", d.scope))
		return
	}
	state := d.view.State()
	d.pending = slices.DeleteFunc(state.Requests, record.Request.IsClosed)
	if d.list != nil && d.list.arrange(state.Threads) {
		d.shuffled.Raise(settleTime)
	}
	d.awaitEvents()
}

func (d *desk) fail(err error) {
	d.failure = err
	d.issue(tea.Quit)
}

// tell gives good news.
func (d *desk) tell(text string) {
	d.news = text
	d.noticed.Raise(noticeTime)
}

// warn says why a key has done nothing, or what has gone wrong.
func (d *desk) warn(text string) { d.warning = text }

// isLive is asked before every command, since the screen may otherwise be out of date.
func (d *desk) isLive() bool {
	if !d.view.Live() {
		d.warn(notLive)
	}
	return d.view.Live()
}
