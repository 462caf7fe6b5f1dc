package runtime

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

// prompts reads a prompt's long text and attachments only as it goes down a link, so that a queue holds neither in memory.
type prompts struct {
	store  *persistence.Store
	logger *slog.Logger
}

func (p prompts) complete(frame any) (any, error) {
	command, _ := frame.(link.Command)
	prompt, isPrompt := command.Command.(provider.Prompt)
	if !isPrompt {
		return frame, nil
	}
	if err := errors.Join(p.addText(&prompt), p.addAttachments(&prompt)); err != nil {
		p.logger.Error("a prompt cannot be read", "run", prompt.Run, "error", err)
		return nil, err
	}
	command.Command = prompt
	return command, nil
}

func (p prompts) addText(prompt *provider.Prompt) error {
	if !prompt.IsCut {
		return nil
	}
	stored, err := p.store.Get(prompt.Run)
	run, _ := stored.(record.Run)
	prompt.Text += run.Prompt[len(run.Preview().Prompt):]
	prompt.IsCut = false
	return err
}

func (p prompts) addAttachments(prompt *provider.Prompt) (err error) {
	prompt.Attachments = slices.Clone(prompt.Attachments) // they are the ledger's
	for i := range prompt.Attachments {
		prompt.Attachments[i].Data, err = p.store.Attachment(prompt.Run, i)
		if err != nil {
			return err
		}
	}
	return nil
}
