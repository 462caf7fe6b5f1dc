package inbox

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/timeline"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	// A timeline begins with firstHistory records of each kind, and has deepHistory once it is scrolled to its top.
	firstHistory = 100
	deepHistory  = 1000
	// maxTimelineRows is how many of its last rows are sure to be kept.
	maxTimelineRows = 10_000
	// maxUnfinished is how many running tools and queued prompts are named beneath it.
	maxUnfinished = 5
	// feedPause is the least time between two pages, and before the first, so that a thread which is only passed over costs nothing.
	feedPause = 25 * time.Millisecond
	// feedRetry is the pause after a timeline could not be read.
	feedRetry = 2 * time.Second
)

// feedOrder says what a feed is to draw.
type feedOrder struct {
	thread         string
	width, history int
}

// feedPage is all of a timeline's rows.
type feedPage struct {
	feedOrder
	rows      []string
	dropped   int  // from the top, since the first page of this order
	isPartial bool // there is earlier history
	err       error
}

// feed draws a timeline away from the keys, since that can wait for the daemon.
type feed struct {
	feedOrder
	daemon     *client.Client
	out        *term.Console
	view       client.View
	canvas     *term.Canvas
	timeline   *timeline.Timeline
	unfinished []string
	isStale    bool // unfinished is
	isPartial  bool
	queue      delay.QueueWatch
}

func (f *feed) run(ctx context.Context, pages chan<- feedPage) {
	publish := func(page feedPage) {
		select {
		case pages <- page:
		case <-ctx.Done():
		}
	}
	for pause := feedPause; ; pause = feedRetry {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		if err := f.follow(ctx, publish); ctx.Err() == nil {
			publish(feedPage{feedOrder: f.feedOrder, err: err})
		}
	}
}

func (f *feed) follow(ctx context.Context, publish func(feedPage)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events := make(chan stream.Next)
	go stream.Forward(ctx, stream.Follow(ctx, f.daemon, f.thread, stream.ForEver), events)
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-due:
			due = nil
			publish(f.page())
		case next := <-events:
			if next.Err != nil {
				return next.Err
			}
			if err := f.take(ctx, next.Event); err != nil {
				return err
			}
			if next.Event.Type == record.EventSnapshot {
				publish(f.page())
			} else if due == nil {
				due = time.After(feedPause)
			}
		}
	}
}

func (f *feed) take(ctx context.Context, event record.Event) error {
	switch event.Type {
	case record.EventSnapshot:
		f.canvas = f.out.Canvas(f.width, maxTimelineRows)
		f.timeline = timeline.New(f.daemon, f.canvas.Console, f.thread)
		f.timeline.Prompts = true
		if err := f.addRecent(ctx, &event.Change.State); err != nil {
			return err
		}
		if !f.isPartial {
			f.timeline.ShowOrigin(event.Change.State)
		}
	case record.EventChange:
	default:
		return nil
	}
	f.view.Apply(event)
	change := event.Change
	f.queue.Update(ctx, f.daemon, &f.view, f.thread, change)
	f.isStale = f.isStale || len(change.Threads)+len(change.Sessions)+len(change.Runs)+len(change.Items) > 0 || event.Type == record.EventSnapshot
	change.Requests = slices.DeleteFunc(change.Requests, record.Request.Live) // each has a card
	return f.timeline.Show(ctx, change)
}

// addRecent gives a snapshot the latest history. Every kind begins at the same moment, or an old turn would seem to have had no reply.
func (f *feed) addRecent(ctx context.Context, state *record.State) error {
	var since time.Time
	requests := f.daemon.Requests(ctx, client.RequestFilter{Thread: f.thread, Order: client.NewestFirst})
	err := cmp.Or(
		addLatest(&state.Items, f.daemon.Items(ctx, f.thread, client.NewestFirst), f.history, &since),
		addLatest(&state.Runs, f.daemon.Runs(ctx, f.thread, client.NewestFirst), f.history, &since),
		addLatest(&state.Tasks, f.daemon.Tasks(ctx, f.thread, client.NewestFirst), f.history, &since),
		addLatest(&state.Requests, requests, f.history, &since),
	)
	f.isPartial = !since.IsZero()
	var recent record.State
	for r := range state.All() {
		if h := r.Head(); !h.IsClosed() || !h.ClosedAt.Before(since) {
			recent.Add(r)
		}
	}
	*state = recent
	return err
}

// addLatest merges the start of a list into records, oldest first. If the list goes on, it moves since up to the oldest that it took.
func addLatest[R record.Record](records *[]R, newestFirst iter.Seq2[R, error], limit int, since *time.Time) error {
	var latest []R
	isListed := map[string]bool{}
	for r, err := range newestFirst {
		if err != nil {
			return err
		}
		if len(latest) == limit {
			*since = slices.MaxFunc([]time.Time{*since, latest[limit-1].Head().CreatedAt}, time.Time.Compare)
			break
		}
		latest = append(latest, r)
		isListed[r.Head().ID] = true
	}
	slices.Reverse(latest)
	*records = append(slices.DeleteFunc(*records, func(r R) bool { return isListed[r.Head().ID] }), latest...)
	return nil
}

// drawUnfinished names what a timeline prints only once it has ended, or begun.
func (f *feed) drawUnfinished(state record.State) (rows []string) {
	add := func(style term.Style, mark, text string) {
		rows = append(rows, f.out.Paint(style, mark)+" "+f.out.Paint(term.Dim, term.Fit(term.Line(text), f.width-2)))
	}
	for _, item := range state.Items {
		switch {
		case item.Thread != f.thread || item.IsClosed():
		case item.Kind == record.ItemTool:
			add(term.Cyan, "○", item.Title)
		case item.Kind == record.ItemSteer:
			add(term.Cyan, "↪", "steering: "+item.Text)
		}
	}
	for _, run := range state.Runs {
		switch {
		case run.Thread != f.thread || run.Status != record.Queued:
		case !run.ResumesAt.IsZero():
			add(term.Yellow, "›", "it goes on by itself "+phrase.At(run.ResumesAt))
		case run.HeldBy != "":
			add(term.Yellow, "›", "held, since "+wording.WhyHeld(run)+": "+wording.Summary(run))
		case f.queue.Why != "":
			add(term.Yellow, "›", "queued, since "+f.queue.Why+": "+wording.Summary(run))
		default:
			add(term.Dim, "›", "queued: "+wording.Summary(run))
		}
	}
	if more := len(rows) - maxUnfinished; more > 0 {
		rows = rows[:maxUnfinished]
		add(term.Dim, "…", "and "+phrase.Plural(more, "other"))
	}
	return rows
}

func (f *feed) page() feedPage {
	if f.isStale {
		f.isStale = false
		f.unfinished = f.drawUnfinished(f.view.State())
	}
	page := feedPage{feedOrder: f.feedOrder, dropped: f.canvas.Dropped(), isPartial: f.isPartial}
	if f.isPartial || page.dropped > 0 {
		page.rows = []string{f.out.Paint(term.Dim, term.Fit("… 'reeve logs "+f.thread+"' has what came before", f.width))}
	}
	page.rows = slices.Concat(page.rows, f.canvas.Rows(), f.unfinished)
	return page
}
