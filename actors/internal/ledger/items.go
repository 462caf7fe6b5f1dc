package ledger

import (
	"cmp"
	"strings"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

func (tx *tx) openItem(owner *node, id string, ref journal.Ref, kind record.ItemKind) *item {
	i := &item{Item: record.Item{Header: tx.header(id, record.Open), Owner: owner.ID, Kind: kind}, ref: ref, owner: owner}
	owner.items = append(owner.items, i)
	tx.thread.session.items[ref.Name] = i
	tx.thread.session.refs.put(id, ref)
	tx.touch(&i.Item)
	return i
}

func (tx *tx) itemStarted(s *session, owner *node, started provider.ItemStarted) {
	i := s.items[started.Ref]
	if i == nil {
		i = tx.openItem(owner, tx.newID(record.KindItem), journal.Ref{Name: started.Ref}, started.Kind)
	}
	setField(tx, &i.Item, &i.Title, record.Cut(started.Title, maxTitle))
}

// appendText commits the new text alone, not the item, so that streaming costs
// the same however long the item has grown.
func (tx *tx) appendText(i *item, text string) {
	if text == "" {
		return
	}
	if i.Kind == record.ItemMessage {
		i.owner.message = i
	}
	offset := i.Size
	streamed := i.Append(text)
	if i.Kind != record.ItemTool {
		streamed = text
	}
	if streamed != "" {
		tx.commit.Text = append(tx.commit.Text, record.Text{Item: i.ID, Offset: offset, Text: streamed})
	}
	if rest := text[len(streamed):]; rest != "" {
		tx.commit.Bulk = append(tx.commit.Bulk, record.Text{Item: i.ID, Offset: offset + len(streamed), Text: rest})
	}
}

func (tx *tx) itemEnded(s *session, ref string, status record.Status) {
	if i := s.items[ref]; i != nil {
		tx.closeItem(i, status)
	}
}

func (tx *tx) closeItem(i *item, status record.Status) {
	i.owner.items = without(i.owner.items, i)
	delete(tx.thread.session.items, i.ref.Name)
	tx.thread.session.refs.remove(i.ID)
	tx.closeRecord(&i.Item, &i.Header, status, "")
}

// abandoned is the status of an item that was still open when its owner closed.
func abandoned(i *item, owner record.Status) record.Status {
	if owner == record.Completed && (i.Kind == record.ItemMessage || i.Kind == record.ItemReasoning) {
		return record.Done
	}
	return record.Interrupted
}

// notice adds Reeve's own words to the timeline. It needs no session.
func (tx *tx) notice(owner, text string) *item { return tx.wholeItem(owner, record.ItemNotice, text) }

// wholeItem adds one that is done as it is born.
func (tx *tx) wholeItem(owner string, kind record.ItemKind, text string) *item {
	i := &item{Item: record.Item{Header: tx.header(tx.newID(record.KindItem), record.Open), Owner: owner, Kind: kind}}
	tx.appendText(i, text)
	tx.closeRecord(&i.Item, &i.Header, record.Done, "")
	return i
}

func (tx *tx) planned(owner *node, plan provider.Planned) {
	i := tx.wholeItem(owner.ID, record.ItemPlan, describePlan(plan))
	for _, step := range plan.Steps[:min(len(plan.Steps), maxSteps)] {
		i.Steps = append(i.Steps, record.Step{Text: record.Cut(step.Text, maxStep), Status: step.Status})
	}
}

// describePlan gives its prose, and then a line of Markdown for each step.
func describePlan(plan provider.Planned) string {
	lines := []string{strings.TrimSpace(plan.Text), ""}
	for _, step := range plan.Steps {
		box := cmp.Or(map[record.Status]string{record.Running: ">", record.Completed: "x"}[step.Status], " ")
		lines = append(lines, "- ["+box+"] "+strings.Join(strings.Fields(step.Text), " "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
