package persistence

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// addItem stores an item as the ledger would, with its text in pieces.
func addItem(c *journal.Commit, item record.Item, pieces ...string) {
	atFirst := item
	for _, piece := range pieces {
		c.Bulk = append(c.Bulk, record.Text{Item: item.ID, Offset: item.Size, Text: piece})
		item.Append(piece)
	}
	if item.Status == record.Open {
		c.Add(atFirst)
		return
	}
	item.ClosedAt = epoch
	c.Add(item)
}

func searchAll(t *testing.T, s *Store, search Search) (hits []record.Hit) {
	for {
		page := must(s.Search(t.Context(), search))
		hits = append(hits, page.Items...)
		if page.Next == "" {
			return hits
		}
		search.After = must(ParseCursor(page.Next))
	}
}

func TestASearchFindsWhatReadingEverythingWould(t *testing.T) {
	s, _ := open(t)
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // every run is to have the same history
	vocabulary := []string{"Quince", "ÉCOLE", "Привет", "a<b>&c", `"said"`, `C:\dir`, "status", "日本語", "truncated"}
	for range 30 {
		vocabulary = append(vocabulary, "filler")
	}
	type entry struct{ id, thread, text string }
	var searched []entry
	threads := []string{"thr_a", "thr_b", "thr_c"}
	for _, id := range threads {
		save(t, s, thread(id))
	}
	for i := range 3 * searchWindow {
		text := ""
		for range 3 {
			text += vocabulary[random.IntN(len(vocabulary))] + " "
		}
		if random.IntN(100) == 0 {
			text = strings.Repeat("long ", 4000) + text
		}
		c := &journal.Commit{Family: threads[random.IntN(len(threads))]}
		item := record.Item{Header: in(c.Family, fmt.Sprint("itm_", i)), Kind: record.ItemMessage}
		id := item.ID
		switch random.IntN(7) {
		case 0:
			id = fmt.Sprint("run_", i)
			c.Add(record.Run{Header: in(c.Family, id), Origin: record.OriginUser, Prompt: text})
		case 1:
			id = fmt.Sprint("req_", i)
			c.Add(record.Request{Header: in(c.Family, id), Ask: record.Ask{Command: text}})
		case 2:
			item.Kind = record.ItemTool
			item.Title = text
			addItem(c, item, strings.Repeat("quince in its output ", 100))
		case 3:
			item.Kind = record.ItemReasoning
			addItem(c, item, text)
			text = ""
		case 4:
			item.Status = record.Open
			fallthrough
		default:
			start := record.Cut(text, len(text)-5)
			addItem(c, item, start, text[len(start):])
		}
		searched = append(searched, entry{id, c.Family, strings.ToLower(text)})
		s.Commit(c, func(error) {})
	}
	save(t, s, thread("thr_empty"))
	slices.Reverse(searched)

	for _, search := range []Search{
		{Words: []string{"quINCE"}}, {Words: []string{"école", "ПРИВЕТ"}}, {Words: []string{"A<B>&"}, Thread: "thr_b"}, {Words: []string{`"said" c:\`}},
		{Words: []string{"status"}}, {Words: []string{"本"}}, {Words: []string{"long", "truncated"}},
	} {
		var want, got []string
		for _, e := range searched {
			lacks := func(word string) bool { return !strings.Contains(e.text, strings.ToLower(word)) }
			if !slices.ContainsFunc(search.Words, lacks) && (search.Thread == "" || search.Thread == e.thread) {
				want = append(want, e.id)
			}
		}
		search.Limit = 37
		for _, hit := range searchAll(t, s, search) {
			got = append(got, hit.ID)
			if !strings.EqualFold(hit.Match, search.Words[0]) {
				t.Errorf("%q matched %q", search.Words, hit.Match)
			}
		}
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q gave %d hits of %d:\n%.200v\n%.200v", search.Words, len(got), len(want), got, want)
		}
	}
}

func TestASearchFindsAWordAcrossTheSlicesOfALongText(t *testing.T) {
	s, _ := open(t)
	c := journal.Commit{}
	addItem(&c, record.Item{Header: in("thr_a", "itm_a"), Kind: record.ItemMessage},
		"first\n"+strings.Repeat("x", textChunk)+"\nthe Qui", "nce is ripe\nand more")
	must(0, commit(s, c, thread("thr_a")))
	hits := searchAll(t, s, Search{Words: []string{"quince", "FIRST"}, Range: Range{Limit: 5}})
	if len(hits) != 1 || hits[0].Before+"|"+hits[0].Match+"|"+hits[0].After != "the |Quince| is ripe" {
		t.Errorf("got %+v", hits)
	}
}

func FuzzAPatternFindsWhatEqualFoldWould(f *testing.F) {
	f.Add("the Terrestrial test terrestrial", "terrestrial")
	f.Add("земли, земли и ЗЕМНОЙ мир, и снова мир", "Земной")
	f.Add("ΟΔΟΣ `{@[ 0123456789 x", "οδος")
	f.Add("aaaaaaaaaaaaaaaaaaaaaaaB", "b")
	f.Fuzz(func(t *testing.T, text, word string) {
		if word == "" || !utf8.ValidString(word) || !utf8.ValidString(text) {
			t.Skip()
		}
		sizes := func(s string) (all []int) {
			for _, r := range s {
				all = append(all, utf8.RuneLen(r))
			}
			return all
		}
		got := newPattern(word).index([]byte(text))
		if got >= 0 && !strings.EqualFold(text[got:got+len(word)], word) {
			t.Errorf("it is not at %d", got)
		}
		for at := 0; at+len(word) <= len(text) && at != got; at++ {
			if part := text[at : at+len(word)]; utf8.ValidString(part) && strings.EqualFold(part, word) && slices.Equal(sizes(part), sizes(word)) {
				t.Errorf("it is at %d, and not first at %d", at, got)
			}
		}
	})
}
