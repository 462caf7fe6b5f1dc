package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// maxCompared is how much streamed text is kept, to find what an item's final form adds to it.
const maxCompared = 1 << 20

// maxItems is how many may be open at once. The ledger's own limit misses those that are not yet announced.
const maxItems = 10_000

type itemKey struct{ thread, id string }

// openItem is an item that Codex has started and not completed.
type openItem struct {
	item
	origin
	ref       int
	announced bool
	part      int // of a reasoning's summary
	streamed  strings.Builder
	refused   bool   // its approval was not given
	job       string // its ref as a job, once it is one
	stopped   bool   // as a job
}

func (o *openItem) name() string { return strconv.Itoa(o.ref) }

func (c *codec) speakerOf(o *openItem) provider.Speaker {
	if o.job != "" {
		return provider.Speaker{Subagent: o.job}
	}
	return c.speaker(o.origin)
}

type itemParams struct {
	origin
	Item item `json:"item"`
}

func (c *codec) itemStarted(step *provider.Step, params itemParams) {
	if params.Item.Type == "userMessage" {
		// A steer cuts off the message that was streaming, which then never completes.
		for _, o := range c.itemsOf(params.Thread) {
			if o.kind() != record.ItemTool {
				c.endItem(step, o, record.Done)
			}
		}
		c.steered(step, params.Item.ClientID)
	}
	if params.Item.kind() == "" {
		return
	}
	c.modelContinued(params.origin)
	if len(c.items) >= maxItems {
		broken(step, "has more than %d items open at once", maxItems)
		return
	}
	o := c.open(params)
	if o.kind() == record.ItemTool {
		c.announce(step, o)
	}
	c.collaborate(step, params)
	if params.Item.isWait() {
		c.releaseWaits(step)
	}
}

func (c *codec) open(params itemParams) *openItem {
	key := itemKey{params.Thread, params.Item.ID}
	o := c.items[key]
	if o == nil {
		c.refs++
		o = &openItem{origin: params.origin, ref: c.refs}
		c.items[key] = o
	}
	o.item = params.Item
	return o
}

// announce is put off for speech until it has text, which most reasoning never gets.
func (c *codec) announce(step *provider.Step, o *openItem) {
	o.announced = true
	step.Emit(c.speakerOf(o), provider.ItemStarted{Ref: o.name(), Kind: o.kind(), Title: o.title()})
}

func (c *codec) write(step *provider.Step, o *openItem, text string) {
	if text == "" {
		return
	}
	if !o.announced {
		c.announce(step, o)
	}
	room := maxCompared + 1 - o.streamed.Len() // one byte more says that there was too much
	o.streamed.WriteString(text[:min(len(text), room)])
	step.Emit(c.speakerOf(o), provider.ItemText{Ref: o.name(), Text: text})
}

type deltaParams struct {
	Thread       string `json:"threadId"`
	Item         string `json:"itemId"`
	Delta        string `json:"delta"`
	SummaryIndex int    `json:"summaryIndex"`
}

func (c *codec) delta(step *provider.Step, params deltaParams) {
	o := c.items[itemKey{params.Thread, params.Item}]
	if o == nil {
		return
	}
	if params.SummaryIndex > o.part {
		o.part = params.SummaryIndex
		params.Delta = paragraph + params.Delta
	}
	c.write(step, o, params.Delta)
}

type patchParams struct {
	origin
	Item    string   `json:"itemId"`
	Changes []change `json:"changes"`
}

func (c *codec) patchUpdated(_ *provider.Step, params patchParams) {
	if o := c.items[itemKey{params.Thread, params.Item}]; o != nil {
		o.Changes = params.Changes
	}
}

func (c *codec) itemCompleted(step *provider.Step, params itemParams) {
	c.collaborate(step, params)
	if params.Item.Type == "plan" && params.Item.Text != "" {
		step.Emit(c.speaker(params.origin), provider.Planned{Text: params.Item.Text})
	}
	before := c.items[itemKey{params.Thread, params.Item.ID}]
	t := c.active[params.Thread]
	if params.Item.kind() == "" || before == nil && (t == nil || t.Turn != params.Turn) {
		return // not shown, or already closed with its turn
	}
	retitled := before == nil || before.title() != params.Item.title()
	o := c.open(params)
	if o.kind() == record.ItemTool && retitled {
		c.announce(step, o)
	}
	c.write(step, o, o.unstreamed())
	status := record.Done
	switch o.Status {
	case "failed", "declined":
		status = record.Failed
	case "interrupted":
		status = record.Interrupted
	}
	c.endItem(step, o, status)
	if o.job != "" {
		c.jobExited(step, o)
	}
	if len(o.Questions) > 0 {
		step.Emit(c.speakerOf(o), leftQuestion(o.Questions))
	}
}

// unstreamed returns what a completed item has that its deltas did not.
func (o *openItem) unstreamed() string {
	whole := o.text()
	streamed := o.streamed.String()
	if len(streamed) > maxCompared {
		return ""
	}
	if rest, continues := strings.CutPrefix(whole, streamed); continues {
		return rest
	}
	// Codex streams a command's output only from a moment after its start.
	if start, found := strings.CutSuffix(whole, streamed); found && o.Type == "commandExecution" {
		return "\n[the start of the output, reported late]\n" + start
	}
	return ""
}

func (c *codec) endItem(step *provider.Step, o *openItem, status record.Status) {
	delete(c.items, itemKey{o.Thread, o.ID})
	if o.announced {
		step.Emit(c.speakerOf(o), provider.ItemEnded{Ref: o.name(), Status: status})
	}
}

// abandonItems closes what a turn's end leaves open: Codex completes no interrupted patch or MCP call.
func (c *codec) abandonItems(step *provider.Step, thread string, ending record.Status) {
	for _, o := range c.itemsOf(thread) {
		if o.kind() != record.ItemTool && ending == record.Completed {
			c.endItem(step, o, record.Done)
		} else {
			c.endItem(step, o, record.Interrupted)
		}
	}
}

// itemsOf returns a thread's open items, but for its jobs.
func (c *codec) itemsOf(thread string) []*openItem {
	return c.itemsWhere(func(o *openItem) bool { return o.Thread == thread && o.job == "" })
}

// itemsWhere returns the open items that match, oldest first.
func (c *codec) itemsWhere(match func(*openItem) bool) (items []*openItem) {
	for _, o := range c.items {
		if match(o) {
			items = append(items, o)
		}
	}
	slices.SortFunc(items, func(a, b *openItem) int { return cmp.Compare(a.ref, b.ref) })
	return items
}
