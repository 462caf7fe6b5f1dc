package persistence

import (
	"errors"
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// tablesRow is some changes to the tables of a session's notes, as the disk has them.
type tablesRow struct {
	Refs    []changeRow[string, refRow]       `json:"refs,omitempty"`
	Fences  []changeRow[speakerRow, fenceRow] `json:"fences,omitempty"`
	Folded  []changeRow[string, string]       `json:"folded,omitempty"`
	Grants  []changeRow[string, bool]         `json:"grants,omitempty"`
	Outbox  []changeRow[uint64, commandRow]   `json:"outbox,omitempty"`
	Carried []changeRow[string, bool]         `json:"carried,omitempty"`
}

// changeRow removes its key if it has no value.
type changeRow[K, V any] struct {
	Key   K  `json:"key"`
	Value *V `json:"value,omitempty"`
}

type progressRow struct {
	Launched     bool            `json:"launched,omitempty"`
	Generation   uint64          `json:"generation,omitempty"`
	Cursor       uint64          `json:"cursor,omitempty"`
	Starts       uint64          `json:"starts,omitempty"`
	Commands     uint64          `json:"commands,omitempty"`
	Can          capabilitiesRow `json:"can"`
	Model        string          `json:"model,omitempty"`
	Effort       string          `json:"effort,omitempty"`
	Widest       record.Mode     `json:"widest"`
	Basis        basisRow        `json:"basis"`
	Conversation string          `json:"conversation,omitempty"`
	OwnTrust     trustRow        `json:"own_trust,omitzero"`
	Turn         string          `json:"turn,omitempty"`
	TurnEnded    time.Time       `json:"turn_ended,omitzero"`
	Output       int             `json:"output,omitempty"`
	Stale        bool            `json:"stale,omitempty"`
	Prefaced     string          `json:"prefaced,omitempty"`
	Explained    bool            `json:"explained,omitempty"`
	Phase        journal.Phase   `json:"phase"`
	PhaseSince   time.Time       `json:"phase_since"`
}

type capabilitiesRow struct {
	Resume       bool `json:"resume,omitempty"`
	Steer        bool `json:"steer,omitempty"`
	StopSubagent bool `json:"stop_subagent,omitempty"`
	Probe        bool `json:"probe,omitempty"`
	Forked       bool `json:"forked,omitempty"`
}

type basisRow struct {
	Mode    record.Mode `json:"mode,omitempty"`
	Inputs  string      `json:"inputs,omitempty"`
	Project string      `json:"project,omitempty"`
	Trusted bool        `json:"trusted,omitempty"`

	Confinement confinementRow `json:"confinement,omitzero"`
	Checkout    string         `json:"checkout,omitempty"`
	LocalHosts  string         `json:"local_hosts,omitempty"`
}

type trustRow struct {
	Directory string          `json:"directory"`
	Digest    string          `json:"digest"`
	Decision  record.Decision `json:"decision"`
}

type refRow struct {
	Name           string            `json:"name"`
	Scopes         []string          `json:"scopes,omitempty"`
	ReplyTakesNote []record.Decision `json:"reply_takes_note,omitempty"`
	Steer          string            `json:"steer,omitempty"`
	ForPerson      bool              `json:"for_person,omitempty"`
	Local          bool              `json:"local,omitempty"`
	Subject        subjectRow        `json:"subject,omitzero"`
}

type subjectRow struct {
	Dir      string            `json:"dir,omitempty"`
	Project  string            `json:"project,omitempty"`
	Whole    bool              `json:"whole,omitempty"`
	Commands []shellCommandRow `json:"commands,omitempty"`
	Dirs     []string          `json:"dirs,omitempty"`
	Files    []fileRow         `json:"files,omitempty"`
	Host     string            `json:"host,omitempty"`
}

type shellCommandRow struct {
	Words []string `json:"words"`
	Known int      `json:"known,omitempty"`
	Loose bool     `json:"loose,omitempty"`
}

type fileRow struct {
	Path      string `json:"path"`
	Inside    bool   `json:"inside,omitempty"`
	Protected bool   `json:"protected,omitempty"`
}

type speakerRow struct {
	Run      string `json:"run,omitempty"`
	Subagent string `json:"subagent,omitempty"`
}

type fenceRow struct {
	Node        string       `json:"node"`
	Cause       record.Cause `json:"cause"`
	Unconfirmed bool         `json:"unconfirmed,omitempty"`
}

// commandRow has the fields of every kind of command.
type commandRow struct {
	Number    uint64 `json:"number"`
	Starts    uint64 `json:"starts,omitempty"`
	UntilRead bool   `json:"until_read,omitempty"`
	Request   string `json:"request,omitempty"`

	Kind    string     `json:"kind"`
	Run     string     `json:"run,omitempty"`
	Item    string     `json:"item,omitempty"`
	Ref     string     `json:"ref,omitempty"`
	Text    string     `json:"text,omitempty"`
	IsCut   bool       `json:"is_cut,omitempty"`
	Literal bool       `json:"literal,omitempty"`
	Compact bool       `json:"compact,omitempty"`
	Verdict verdictRow `json:"verdict,omitzero"`

	Attachments []attachmentRow `json:"attachments,omitempty"`
}

func tablesRowOf(n journal.Notes) tablesRow {
	return tablesRow{
		Refs: changeRowsOf(n.Refs, same, refRowOf),
		Fences: changeRowsOf(n.Fences, func(of provider.Speaker) speakerRow { return speakerRow(of) },
			func(f *journal.Fence) *fenceRow { return (*fenceRow)(f) }),
		Folded:  changeRowsOf(n.Folded, same, same),
		Grants:  changeRowsOf(n.Grants, same, same),
		Outbox:  changeRowsOf(n.Outbox, same, commandRowOf),
		Carried: changeRowsOf(n.Carried, same, same),
	}
}

func (r tablesRow) applyTo(n *journal.Notes) (err error) {
	applyChanges(&n.Refs, r.Refs, same, (*refRow).ref)
	applyChanges(&n.Fences, r.Fences, func(of speakerRow) provider.Speaker { return provider.Speaker(of) },
		func(f *fenceRow) *journal.Fence { return (*journal.Fence)(f) })
	applyChanges(&n.Folded, r.Folded, same, same)
	applyChanges(&n.Grants, r.Grants, same, same)
	applyChanges(&n.Outbox, r.Outbox, same, func(row *commandRow) *journal.Outgoing {
		out, unknown := row.outgoing()
		err = errors.Join(err, unknown)
		return out
	})
	applyChanges(&n.Carried, r.Carried, same, same)
	return err
}

func same[T any](value T) T { return value }

func changeRowsOf[K comparable, V, KeyRow, ValueRow any](table journal.Table[K, V], keyRow func(K) KeyRow, valueRow func(*V) *ValueRow) []changeRow[KeyRow, ValueRow] {
	rows := make([]changeRow[KeyRow, ValueRow], 0, len(table))
	for key, value := range table {
		row := changeRow[KeyRow, ValueRow]{Key: keyRow(key)}
		if value != nil {
			row.Value = valueRow(value)
		}
		rows = append(rows, row)
	}
	return rows
}

func applyChanges[K comparable, V, KeyRow, ValueRow any](table *journal.Table[K, V], rows []changeRow[KeyRow, ValueRow], key func(KeyRow) K, value func(*ValueRow) *V) {
	for _, row := range rows {
		if row.Value == nil {
			delete(*table, key(row.Key))
		} else {
			table.Put(key(row.Key), value(row.Value))
		}
	}
}

func progressRowOf(r journal.Progress) *progressRow {
	return &progressRow{
		Launched: r.Launched, Generation: r.Generation, Cursor: r.Cursor, Starts: r.Starts, Commands: r.Commands, Can: capabilitiesRow(r.Can),
		Model: r.Model, Effort: r.Effort, Widest: r.Widest, Basis: basisRowOf(r.Basis), Conversation: r.Conversation,
		OwnTrust: trustRow(r.OwnTrust), Turn: r.Turn, TurnEnded: r.TurnEnded, Output: r.Output, Stale: r.Stale,
		Prefaced: r.Prefaced, Explained: r.Explained, Phase: r.Phase, PhaseSince: r.PhaseSince,
	}
}

func (r progressRow) progress() *journal.Progress {
	return &journal.Progress{
		Launched: r.Launched, Generation: r.Generation, Cursor: r.Cursor, Starts: r.Starts, Commands: r.Commands,
		Can: provider.Capabilities(r.Can), Model: r.Model, Effort: r.Effort, Widest: r.Widest, Basis: r.Basis.basis(),
		Conversation: r.Conversation, OwnTrust: record.Trust(r.OwnTrust), Turn: r.Turn, TurnEnded: r.TurnEnded,
		Output: r.Output, Stale: r.Stale, Prefaced: r.Prefaced, Explained: r.Explained, Phase: r.Phase, PhaseSince: r.PhaseSince,
	}
}

func basisRowOf(b journal.Basis) basisRow {
	return basisRow{
		Mode: b.Mode, Inputs: b.Inputs, Project: b.Project, Trusted: b.Trusted, Confinement: confinementRow(b.Confinement),
		Checkout: b.Checkout, LocalHosts: b.LocalHosts,
	}
}

func (b basisRow) basis() journal.Basis {
	return journal.Basis{
		Mode: b.Mode, Inputs: b.Inputs, Project: b.Project, Trusted: b.Trusted, Confinement: record.Confinement(b.Confinement),
		Checkout: b.Checkout, LocalHosts: b.LocalHosts,
	}
}

func refRowOf(r *journal.Ref) *refRow {
	s := r.Subject
	return &refRow{
		Name: r.Name, Scopes: r.Scopes, ReplyTakesNote: r.ReplyTakesNote, Steer: r.Steer, ForPerson: r.ForPerson, Local: r.Local,
		Subject: subjectRow{
			Dir: s.Dir, Project: s.Project, Whole: s.Whole, Dirs: s.Dirs, Host: s.Host,
			Commands: convertAll(s.Commands, func(v provider.ShellCommand) shellCommandRow { return shellCommandRow(v) }),
			Files:    convertAll(s.Files, func(v provider.File) fileRow { return fileRow(v) }),
		},
	}
}

func (r *refRow) ref() *journal.Ref {
	s := r.Subject
	return &journal.Ref{
		Name: r.Name, Scopes: r.Scopes, ReplyTakesNote: r.ReplyTakesNote, Steer: r.Steer, ForPerson: r.ForPerson, Local: r.Local,
		Subject: provider.Subject{
			Dir: s.Dir, Project: s.Project, Whole: s.Whole, Dirs: s.Dirs, Host: s.Host,
			Commands: convertAll(s.Commands, func(v shellCommandRow) provider.ShellCommand { return provider.ShellCommand(v) }),
			Files:    convertAll(s.Files, func(v fileRow) provider.File { return provider.File(v) }),
		},
	}
}

func commandRowOf(out *journal.Outgoing) *commandRow {
	var r commandRow
	switch c := out.Command.Command.(type) {
	case provider.Prompt:
		r = commandRow{Kind: "prompt", Run: c.Run, Text: c.Text, IsCut: c.IsCut, Literal: c.Literal, Compact: c.Compact}
		r.Attachments = convertAll(c.Attachments, func(v record.File) attachmentRow { return attachmentRow(v.Attachment) })
	case provider.Steer:
		r = commandRow{Kind: "steer", Run: c.Run, Item: c.Item, Text: c.Text}
	case provider.Interrupt:
		r = commandRow{Kind: "interrupt", Run: c.Run}
	case provider.Answer:
		r = commandRow{Kind: "answer", Ref: c.Ref, Verdict: verdictRow(c.Verdict)}
	case provider.Cancel:
		r = commandRow{Kind: "cancel", Ref: c.Ref}
	case provider.StopSubagent:
		r = commandRow{Kind: "stop_subagent", Ref: c.Ref}
	case provider.Probe:
		r = commandRow{Kind: "probe", Ref: c.Ref}
	default:
		panic(fmt.Sprintf("persistence: %T cannot be stored", c))
	}
	r.Number = out.Number
	r.Starts = out.Starts
	r.UntilRead = out.UntilRead
	r.Request = out.Request
	return &r
}

func (r commandRow) outgoing() (*journal.Outgoing, error) {
	files := convertAll(r.Attachments, func(v attachmentRow) record.File { return record.File{Attachment: record.Attachment(v)} })
	command, known := map[string]provider.Command{
		"prompt":        provider.Prompt{Run: r.Run, Text: r.Text, IsCut: r.IsCut, Literal: r.Literal, Compact: r.Compact, Attachments: files},
		"steer":         provider.Steer{Run: r.Run, Item: r.Item, Text: r.Text},
		"interrupt":     provider.Interrupt{Run: r.Run},
		"answer":        provider.Answer{Ref: r.Ref, Verdict: record.Verdict(r.Verdict)},
		"cancel":        provider.Cancel{Ref: r.Ref},
		"stop_subagent": provider.StopSubagent{Ref: r.Ref},
		"probe":         provider.Probe{Ref: r.Ref},
	}[r.Kind]
	if !known {
		return nil, fmt.Errorf("%w: an outbox has a command of the kind %q", ErrDamaged, r.Kind)
	}
	return &journal.Outgoing{
		Command: link.Command{Number: r.Number, Command: command, Starts: r.Starts, UntilRead: r.UntilRead}, Request: r.Request,
	}, nil
}
