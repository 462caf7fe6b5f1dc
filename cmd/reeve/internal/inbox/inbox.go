// Package inbox is the screen of both inbox and attach: a list, which attach is without, above one thread and one of its requests.
//
// No single key changes anything. Each command is typed on a line, or named in a question, and then takes Enter.
// It owns the keys, and the account of what a person has seen. It knows no flag, and not how its daemon was reached.
package inbox

import (
	"context"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Run shows one thread, or for "" the inbox, until a person leaves. What they had typed and not sent then goes to errOut.
func Run(ctx context.Context, daemon *client.Client, out, errOut *term.Console, thread string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	token, err := daemon.OwnToken(ctx)
	if err != nil {
		return err
	}
	providers, err := daemon.Providers(ctx)
	if err != nil {
		return err
	}
	d := newDesk(ctx, daemon, out, thread)
	d.form = newThreadForm(d, providers)
	d.mayAddRules = token.Scope.Includes(record.ScopeAdmin)
	err = screen.Run(ctx, d)
	d.printUnsent(errOut)
	if err != nil {
		return err
	}
	return d.failure
}
