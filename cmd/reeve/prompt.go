package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// maxPrompt is how much is read from stdin. The daemon's own limit is usually far lower.
const maxPrompt = 256 << 20

// compose reads the prompt last, so that a slip elsewhere does not cost one that has been typed.
func (c *cli) compose(ctx context.Context, flags sendFlags, prompt string, attachments []string) (send record.Send, err error) {
	if err := flags.check(); err != nil {
		return send, err
	}
	send.Attachments, err = readAttachments(attachments)
	if err != nil {
		return send, err
	}
	send.Prompt, err = c.readPrompt(ctx, prompt)
	return send, err
}

func (c *cli) readPrompt(ctx context.Context, argument string) (string, error) {
	if argument == "-" {
		if term.IsTerminal(os.Stdin) {
			c.hint("Type the prompt, and end it with Ctrl-D.")
		}
		var err error
		argument, err = readStdin(ctx)
		if err != nil {
			return "", err
		}
	}
	if strings.TrimSpace(argument) == "" {
		return "", exit.Usagef("the prompt is empty")
	}
	if err := record.CheckText("prompt", argument); err != nil {
		return "", err
	}
	return argument, nil
}

func readStdin(ctx context.Context) (string, error) {
	var (
		piped []byte
		err   error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		piped, err = io.ReadAll(io.LimitReader(os.Stdin, maxPrompt+1))
	}()
	select {
	case <-ctx.Done():
		return "", exit.ErrInterrupted
	case <-done:
	}
	if len(piped) > maxPrompt {
		return "", fmt.Errorf("the prompt is larger than %d MiB", maxPrompt>>20)
	}
	return strings.TrimPrefix(string(piped), "\ufeff"), err
}
