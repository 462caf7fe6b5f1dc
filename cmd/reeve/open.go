package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skip2/go-qrcode"
	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/system"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

type openOptions struct{ print, qr bool }

func (c *cli) openCommand() *cobra.Command {
	var options openOptions
	kinds := []record.Kind{record.KindThread, record.KindRequest}
	cmd := offline(&cobra.Command{
		Use:   "open [ID]",
		Short: "Sign a browser in to the dashboard",
		Long: `Open the dashboard, at a thread or a request if one is named, with a link that signs
one browser in. The browser is $BROWSER, or else the desktop's. If no daemon is
running, it starts one in the background.`,
		ValidArgsFunction: c.completeIDs(kinds),
		Example:           "  reeve open\n  reeve open thr_7x --print\n  reeve open --qr",
	}, func(ctx context.Context, args []string) error {
		if err := c.reachOrStart(ctx); err != nil {
			return err
		}
		page := ""
		if len(args) > 0 {
			id, err := c.resolve(ctx, kinds, args[0])
			if err != nil {
				return err
			}
			page = record.KindOf(id).Name() + "s/" + id
		}
		return c.openDashboard(ctx, page, options)
	})
	cmd.Flags().BoolVar(&options.print, "print", false, "only print the link")
	cmd.Flags().BoolVar(&options.qr, "qr", false, "show a QR code for a phone, which reaches the daemon at public_url")
	return cmd
}

// openDashboard prints a link that signs a browser in at a page, such as "threads/ID" or "" for the inbox, and opens it.
func (c *cli) openDashboard(ctx context.Context, page string, options openOptions) error {
	signIn, err := c.daemon.SignIn(ctx)
	if err != nil {
		return err
	}
	base := c.daemon.URL()
	if options.qr {
		base = signIn.PublicURL
		if base == "" {
			return errors.New("a phone cannot reach the daemon without public_url: put a reverse proxy that adds TLS in front of it, " +
				`set public_url = "https://…" in config.toml, and restart the daemon`)
		}
	}
	// A browser sends no fragment, so the code is in no proxy's log.
	link := base + "/#/" + page + "?code=" + signIn.Code
	if c.json {
		return c.printJSON(map[string]any{"link": link, "expires_at": signIn.ExpiresAt}, "  ")
	}
	if options.qr {
		if err := c.drawQR(link); err != nil {
			return err
		}
	}
	c.out.Linef("%s", term.Line(link))
	c.hint(fmt.Sprintf("This link signs one browser in, within %s. Whoever uses it can run commands as you.",
		phrase.Span(time.Until(signIn.ExpiresAt).Round(time.Minute))))
	if opener := system.BrowserOpener(); len(opener) > 0 && !options.print && !options.qr {
		if err := system.OpenPrivately(opener, link); err != nil {
			c.hint(fmt.Sprintf("No browser could be started (%v): open the link yourself.", err))
		}
	}
	return nil
}

func (c *cli) drawQR(link string) error {
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return fmt.Errorf("drawing the QR code: %w", err)
	}
	for line := range strings.Lines(code.ToSmallString(false)) {
		line = strings.TrimSuffix(line, "\n")
		if c.out.IsTerminal() {
			line = "\x1b[97;40m" + line + "\x1b[0m" // white on black, or a light theme would invert it
		}
		c.out.Linef("%s", line)
	}
	return nil
}
