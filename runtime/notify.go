package runtime

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/notify"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

// Notifier is a program or a URL that is told when an agent waits. It has a Command or a URL.
type Notifier struct {
	// Command gets the notification on its input, as JSON.
	Command []string
	// URL gets it as a POST.
	URL string
	// On has "request", "thread_idle" or both. The default is "request".
	On []string
	// After delays a notification, which is not sent if its occasion has passed by then.
	After time.Duration
}

func (n Notifier) check() error {
	for _, event := range n.On {
		if event != notify.Request && event != notify.ThreadIdle {
			return fmt.Errorf("on has %q, and takes %q and %q", event, notify.Request, notify.ThreadIdle)
		}
	}
	if (len(n.Command) == 0) == (n.URL == "") {
		return errors.New("give either a command or a url")
	}
	if n.URL == "" {
		return process.CheckProgram(n.Command[0])
	}
	if address, err := url.Parse(n.URL); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("the url must start with https:// or http://")
	}
	return nil
}

func notifyTargets(notifiers []Notifier) (targets []notify.Target, _ error) {
	for i, n := range notifiers {
		if err := n.check(); err != nil {
			return nil, fmt.Errorf("in the configuration, [[notify]] number %d: %w", i+1, err)
		}
		if len(n.On) == 0 {
			n.On = []string{notify.Request}
		}
		targets = append(targets, notify.Target(n))
	}
	return targets, nil
}
