package phrase

import (
	"fmt"
	"time"
)

// Span writes a duration in its largest unit.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%ds", max(d/time.Second, 0))
	case d < 2*time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

// At says when something will be, with the day if that is not today, and the year if that is not this one.
func At(t time.Time) string { return atFrom(time.Now(), t) }

func atFrom(now, t time.Time) string {
	layout := "at 15:04"
	switch {
	case t.IsZero():
		return ""
	case t.Before(now):
		return "now"
	case t.Local().Year() != now.Year():
		layout = "on Mon 2 Jan 2006 at 15:04"
	case t.Local().Format(time.DateOnly) != now.Format(time.DateOnly):
		layout = "on Mon 2 Jan at 15:04"
	}
	return t.Local().Format(layout) + " (in " + Span(t.Sub(now)) + ")"
}
