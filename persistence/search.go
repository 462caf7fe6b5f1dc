package persistence

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/record"
)

// A search has no index, which every commit would pay for. It goes back through the records a window of ordinals at a time,
// each in a transaction of its own, since a long one would keep the writer from reusing pages and from growing the file.

const searchWindow = 2048

// Search selects a page of hits. Its Range is always newest first.
type Search struct {
	Words  []string // at least one
	Thread string   // with those beneath it; "" for all
	Range
}

// kindScan is how far back a search has come in one thread's records of one kind.
type kindScan struct {
	prefix []byte
	next   uint64 // the highest ordinal that it may still have; zero once it has none
}

// candidate is a record that may be a hit, with as much of its text as its row has.
type candidate struct {
	ordinal uint64
	hit     record.Hit
	text    string
	isCut   bool
}

// Search returns a page of the prompts, replies and commands that have every word, in any case.
func (s *Store) Search(ctx context.Context, search Search) (record.Page[record.Hit], error) {
	page := record.Page[record.Hit]{Items: []record.Hit{}}
	words := newWords(search.Words)
	scans, err := read(s, func(b buckets) ([]*kindScan, error) { return b.scans(search) })
	for err == nil && len(scans) > 0 && page.Next == "" {
		err = s.searchNextWindow(ctx, scans, words, &page, search.Limit)
		scans = slices.DeleteFunc(scans, func(ks *kindScan) bool { return ks.next == 0 })
	}
	return page, err
}

func (s *Store) searchNextWindow(ctx context.Context, scans []*kindScan, words words, page *record.Page[record.Hit], limit int) error {
	s.searching.Lock()
	defer s.searching.Unlock()
	candidates, err := read(s, func(b buckets) ([]candidate, error) { return b.candidates(scans, words) })
	for _, c := range candidates {
		if err := s.addIfHit(ctx, page, c, words); err != nil {
			return err
		}
		if len(page.Items) == limit {
			page.Next = strconv.FormatUint(c.ordinal, 10)
			break
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (b buckets) scans(search Search) (scans []*kindScan, _ error) {
	of, err := b.scopeOf(search.Thread)
	if err != nil {
		return nil, unlessMissing(err)
	}
	newest := min(b.records().Sequence(), cmp.Or(search.After, math.MaxUint64)-1)
	for key, err := range b.threadsIn(of) {
		if err != nil {
			return nil, err
		}
		for _, kind := range []record.Kind{record.KindRun, record.KindItem, record.KindRequest} {
			scans = append(scans, &kindScan{prefix: kindPrefix(threadIn(key), kind), next: newest})
		}
	}
	return scans, nil
}

// candidates takes the newest records that the scans have yet to reach, and returns those that may be hits, newest first.
func (b buckets) candidates(scans []*kindScan, words words) (candidates []candidate, _ error) {
	newest := slices.MaxFunc(scans, func(a, b *kindScan) int { return cmp.Compare(a.next, b.next) }).next
	floor := newest - min(newest, searchWindow)
	for _, ks := range scans {
		from := ks.next
		if from <= floor {
			continue
		}
		ks.next = 0
		for key, sealed := range scan(b.records(), ks.prefix, Range{After: from + 1, Descending: true}) {
			if numberIn(key) <= floor {
				ks.next = numberIn(key)
				break
			}
			c, err := candidateIn(key, sealed, words)
			if err != nil {
				return nil, err
			}
			if c.hit.ID != "" {
				candidates = append(candidates, c)
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.ordinal, a.ordinal) })
	return candidates, nil
}

// candidateIn gives zero for a record that cannot be a hit. Most are known for that without being decoded.
func candidateIn(key, sealed []byte, words words) (candidate, error) {
	encoded, err := unseal(sealed)
	if err != nil || !words.areAllInJSON(encoded) && !mayLackText(kindIn(key), encoded) {
		return candidate{}, err
	}
	r, err := decodeRecord(kindIn(key), encoded)
	c := searchedPartOf(r)
	if err != nil || c.hit.Kind == "" {
		return candidate{}, err
	}
	c.ordinal = numberIn(key)
	c.hit.ID = r.Head().ID
	c.hit.Thread = r.Head().Thread
	c.hit.CreatedAt = r.Head().CreatedAt
	return c, nil
}

// headerSize is more than a row has before the end of its status, in bytes.
const headerSize = 128

// mayLackText goes by the order of an itemRow's fields. A tool's output is not searched, so it does not matter that it is cut.
func mayLackText(kind record.Kind, encoded []byte) bool {
	if kind != record.KindItem {
		return bytes.Contains(encoded, []byte(`truncated":true`))
	}
	isCut := bytes.HasSuffix(encoded, []byte(`"truncated":true}`)) || bytes.Contains(encoded[:min(len(encoded), headerSize)], []byte(`"status":"open"`))
	return isCut && !bytes.Contains(encoded, []byte(`"kind":"tool"`))
}

func searchedPartOf(r record.Record) candidate {
	part := func(kind record.HitKind, text string, isCut bool) candidate {
		return candidate{hit: record.Hit{Kind: kind}, text: text, isCut: isCut}
	}
	switch r := r.(type) {
	case record.Run:
		// Reeve's own prompts repeat what is found elsewhere.
		if r.Origin == record.OriginUser || r.Origin == record.OriginTask || r.Origin == record.OriginAnswer {
			return part(record.HitPrompt, r.Prompt, r.PromptTruncated)
		}
	case record.Request:
		if r.Item == "" || len(r.Command) > record.MaxItemTitle { // or else its item's title has the command
			return part(record.HitCommand, r.Command, r.Truncated)
		}
	case record.Item:
		switch isCut := r.Truncated || !r.IsClosed(); r.Kind {
		case record.ItemMessage, record.ItemPlan:
			return part(record.HitReply, r.Text, isCut)
		case record.ItemSteer:
			return part(record.HitPrompt, r.Text, isCut)
		case record.ItemTool:
			return part(record.HitCommand, r.Title, false)
		case record.ItemReasoning, record.ItemNotice:
		}
	}
	return candidate{}
}

// addIfHit leaves out what has been deleted since it was found.
func (s *Store) addIfHit(ctx context.Context, page *record.Page[record.Hit], c candidate, words words) error {
	finder := words.finder()
	if err := s.readWhole(ctx, c, finder); err != nil || !finder.hasAll() {
		return unlessMissing(err)
	}
	thread, err := read(s, func(b buckets) (record.Thread, error) { return b.thread(c.hit.Thread) })
	if err != nil {
		return unlessMissing(err)
	}
	hit := c.hit
	hit.Name = thread.Name
	hit.Title = thread.Title
	hit.Before = finder.before
	hit.Match = finder.match
	hit.After = finder.after
	page.Items = append(page.Items, hit)
	return nil
}

func (s *Store) readWhole(ctx context.Context, c candidate, into *finder) error {
	switch {
	case !c.isCut:
		into.read(c.text)
		return nil
	case record.KindOf(c.hit.ID) != record.KindItem:
		whole, err := s.Get(c.hit.ID)
		into.read(searchedPartOf(whole).text)
		return err
	}
	item := record.Item{Header: record.Header{ID: c.hit.ID, Thread: c.hit.Thread}}
	for offset := 0; !into.hasAll(); {
		text, err := s.Text(item, offset)
		if err := cmp.Or(err, ctx.Err()); err != nil || text == "" {
			return err
		}
		into.read(text)
		offset += len(text)
	}
	return nil
}
