package screen

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// Guard keeps keys from something for a while, since they were on their way before anybody could have seen it. The zero value is down.
type Guard struct {
	until  time.Time
	period time.Duration
}

// Raise begins the while afresh.
func (g *Guard) Raise(period time.Duration) {
	g.period = period
	g.until = time.Now().Add(period)
}

// Lower ends it.
func (g *Guard) Lower() { g.until = time.Time{} }

// IsUp reports whether it lasts.
func (g *Guard) IsUp() bool { return time.Now().Before(g.until) }

// Blocks is IsUp for a key, which also begins the while afresh. So neither a key that is held nor a stream of text outlasts it.
func (g *Guard) Blocks() bool {
	isUp := g.IsUp()
	if isUp {
		g.Raise(g.period)
	}
	return isUp
}

// Alarm wakes a model as its guards come down, so that the screen can say so.
type Alarm struct{ at time.Time }

// Woken is what an Alarm sends.
type Woken struct{}

// Set returns the command that waits for the first of these guards, unless an earlier one does.
func (a *Alarm) Set(guards ...*Guard) tea.Cmd {
	now := time.Now()
	var first time.Time
	for _, g := range guards {
		if g.until.After(now) && (first.IsZero() || g.until.Before(first)) {
			first = g.until
		}
	}
	if first.IsZero() || a.at.After(now) && !a.at.After(first) {
		return nil
	}
	a.at = first
	return tea.Tick(first.Sub(now), func(time.Time) tea.Msg { return Woken{} })
}
