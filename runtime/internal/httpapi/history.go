package httpapi

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
)

// How many words a search may have, and how many characters in all.
const (
	maxWords      = 16
	maxSearchSize = 500
)

func (s *server) historyRoutes() {
	route(s, s.operation("GET /v1/search", "search", "Find prompts, replies and commands, newest first"), s.search)
	route(s, s.operation("GET /v1/usage", "get-usage", "Add up tokens and cost"), s.usage)
}

type searchInput struct {
	Words  string `query:"q" required:"true" doc:"A hit has every word, in any case. Words in double quotes count as one. Up to 16 words, and 500 characters."`
	Thread string `query:"thread" doc:"Only this thread and those beneath it."`
	Limit  int    `query:"limit" default:"20" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

func (s *server) search(ctx context.Context, in *searchInput) (*output[record.Page[record.Hit]], error) {
	words := splitWords(in.Words)
	if len(words) == 0 || len(words) > maxWords {
		return nil, record.Invalid.Errorf("a search takes from 1 to %d words", maxWords)
	}
	if utf8.RuneCountInString(in.Words) > maxSearchSize {
		return nil, record.Invalid.Errorf("a search is limited to %d characters: give a shorter part of the text", maxSearchSize)
	}
	thread, threadErr := s.threadFilter(in.Thread)
	after, err := persistence.ParseCursor(in.Cursor)
	if err := cmp.Or(threadErr, err, record.CheckText("search", in.Words)); err != nil {
		return nil, err
	}
	page, err := s.Store.Search(ctx, persistence.Search{Words: words, Thread: thread, Range: persistence.Range{After: after, Limit: in.Limit}})
	if ctx.Err() != nil {
		err = record.Unavailable.Errorf("the search was cut short")
	}
	return give(page, err)
}

// splitWords takes a quote that is not closed to reach to the end.
func splitWords(text string) (words []string) {
	for i, part := range strings.Split(text, `"`) {
		if isQuoted := i%2 == 1; isQuoted && strings.TrimSpace(part) != "" {
			words = append(words, part)
		} else {
			words = append(words, strings.Fields(part)...)
		}
	}
	return words
}

type usageInput struct {
	By     string `query:"by" enum:"day,provider,thread,family" default:"day"`
	Since  string `query:"since" example:"2026-01-31" doc:"The first day."`
	Until  string `query:"until" doc:"The last day."`
	Zone   string `query:"zone" example:"Europe/Paris" doc:"That of the days. The default is the daemon's."`
	Thread string `query:"thread" doc:"Only this thread and those beneath it."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"10000"`
}

func (s *server) usage(_ context.Context, in *usageInput) (*output[record.UsageReport], error) {
	zone, err := time.LoadLocation(cmp.Or(in.Zone, "Local"))
	if err != nil {
		return nil, record.Invalid.Errorf("the daemon knows no time zone %.100q: use a name such as Europe/Paris, or UTC", in.Zone)
	}
	first, firstErr := parseDay("since", cmp.Or(in.Since, "1970-01-01"), zone)
	last, lastErr := parseDay("until", cmp.Or(in.Until, "9999-01-01"), zone)
	thread, err := s.threadFilter(in.Thread)
	if err := cmp.Or(firstErr, lastErr, err); err != nil {
		return nil, err
	}
	return give(s.Usage(clerk.UsageQuery{By: record.Grouping(in.By), From: first, Before: last.AddDate(0, 0, 1), Zone: zone, Thread: thread, Limit: in.Limit}))
}

func parseDay(field, text string, zone *time.Location) (time.Time, error) {
	day, err := time.ParseInLocation(time.DateOnly, text, zone)
	if err != nil {
		return day, record.Invalid.Errorf("%s is %.100q, and must be a date such as 2026-01-31", field, text)
	}
	return day, nil
}
