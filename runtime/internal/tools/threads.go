package tools

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/abridge"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// listedText is how much of each item a page of a timeline has, in bytes.
const listedText = 2 << 10

func (c *call) send(in sendInput) (any, error) {
	child, err := c.descendant(in.ThreadID)
	if err != nil {
		return nil, err
	}
	reply, err := c.submit(c.thread, command.FollowUp{Child: child.ID, Message: in.Message})
	if err != nil {
		return nil, err
	}
	return c.status(statusInput{taskInput: taskInput{reply.ID}})
}

func (c *call) interrupt(in threadInput) (any, error) {
	child, err := c.descendant(in.ThreadID)
	if err != nil {
		return nil, err
	}
	if _, err := c.submit(child, command.Interrupt{}); err != nil {
		return nil, err
	}
	return c.Thread(child.ID)
}

func (c *call) read(in readInput) (any, error) {
	child, err := c.descendant(in.ThreadID)
	if err != nil {
		return nil, err
	}
	r, err := pageAfter(in.Cursor, false)
	if err != nil {
		return nil, err
	}
	page, err := c.Store.Items(child.ID, r)
	if err != nil {
		return nil, err
	}
	for i := range page.Items {
		item := &page.Items[i]
		item.Text = record.Cut(item.Text, listedText)
		item.Truncated = len(item.Text) < item.Size
	}
	return fitPage(c.Store, page)
}

func (c *call) ask(in askInput) (any, error) {
	reply, err := c.submit(c.thread, command.AskUser(in))
	if err != nil {
		return nil, err
	}
	return desk.Find[record.Request](c.Desk, record.KindRequest, reply.ID)
}

type providersReport struct {
	Items   []record.Provider `json:"items"`
	Workers []workerReport    `json:"workers,omitempty"`
}

type workerReport struct {
	Name      string      `json:"name"`
	Providers []string    `json:"providers"`
	Labels    []string    `json:"labels,omitempty"`
	MaxMode   record.Mode `json:"max_mode,omitempty"`
}

func (c *call) listProviders(struct{}) (any, error) {
	own, err := c.Fleet.Providers(c.thread.Worker)
	report := providersReport{Items: own}
	for _, w := range c.Fleet.Workers.List() {
		if w.Status == record.Ready {
			report.Workers = append(report.Workers, workerReport{w.Name, w.Providers, w.Labels, w.MaxMode})
		}
	}
	if len(abridge.Encode(report)) > maxResult {
		report.Items = slices.DeleteFunc(report.Items, func(p record.Provider) bool { return !p.Available })
	}
	for len(report.Workers) > 0 && len(abridge.Encode(report)) > maxResult {
		report.Workers = report.Workers[:len(report.Workers)/2] // auto still finds the rest
	}
	return report, err
}
