package machine

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/mcp"
	"github.com/reeve-runtime/reeve/runtime/internal/shimhost"
)

// Launch is all that a daemon says of a shim. The rest comes from the machine that it runs on.
type Launch struct {
	actors.Launch
	Offer     mcp.Offer
	KillGrace time.Duration
}

// Spec adds that.
func (l *Local) Spec(launch Launch) (shimhost.Spec, error) {
	p, err := l.Catalog.Find(launch.Provider)
	if err != nil {
		return shimhost.Spec{}, err
	}
	return shimhost.Spec{
		Recipe: p.Recipe(), Open: launch.Open, Thread: launch.Thread, Offer: launch.Offer, KillGrace: launch.KillGrace,
		MaxLine: l.MaxLine, Limits: l.Sessions, OnWorker: l.Offer != nil,
	}, nil
}

// Survey is as in actors.Shims, but that it does not know what a person has decided.
type Survey actors.Survey

func (s Survey) do(w *work) (provider.Findings, error) {
	p, err := w.Catalog.Find(s.Provider)
	if err != nil {
		return provider.Findings{}, nil //nolint:nilerr // its launch says what is wrong
	}
	found := p.Survey(s.Cwd, s.Conversation, s.Env)
	if top := w.worktreeOf(s.Cwd); top != "" && found.Checkout != "" {
		found.Checkout = top // beneath that, an agent could have made a repository of its own
	}
	found.Setup = SetupOf(w.Projects, s.Cwd)
	found.Inputs += " " + w.Version // a shim has the codecs of the Reeve that launched it
	return found, nil
}

// worktreeOf returns the top of the thread's worktree that a directory is in, or "".
func (l *Local) worktreeOf(dir string) string {
	all := disk.Real(l.Dir.Worktrees())
	within, isInOne := strings.CutPrefix(disk.Real(dir), all+string(filepath.Separator))
	if !isInOne {
		return ""
	}
	name, _, _ := strings.Cut(within, string(filepath.Separator))
	return filepath.Join(all, name)
}

// Project is as in package runtime.
type Project struct{ Path, Setup string }

// SetupOf returns that of the nearest project around a directory, in whichever worktree that is.
func SetupOf(projects []Project, dir string) (setup provider.Setup) {
	checkout := disk.CheckoutOf(dir)
	for _, p := range projects {
		within, err := filepath.Rel(checkout.Repository, disk.InRepository(p.Path))
		at := filepath.Join(checkout.Top, within)
		if err == nil && filepath.IsLocal(within) && disk.IsWithin(at, disk.Real(dir)) && len(at) > len(setup.Dir) {
			setup = provider.Setup{Command: p.Setup, Dir: at}
		}
	}
	return setup
}

// End is as in actors.Shims, and is done once the processes are dead.
type End struct{ Session string }

func (e End) do(w *work) (None, error) {
	if filepath.Base(e.Session) != e.Session {
		return None{}, fmt.Errorf("%.100q is no session", e.Session)
	}
	gone := make(chan struct{})
	w.Shims.End(e.Session, func() { close(gone) })
	select {
	case <-gone:
		return None{}, nil
	case <-w.ctx.Done():
		return None{}, w.ctx.Err()
	}
}

// Kill is as in actors.Shims.
type Kill struct{ Session string }

func (k Kill) do(w *work) (None, error) {
	w.Shims.Kill(k.Session)
	return None{}, nil
}

// TakeStock asks a worker what it has now.
type TakeStock struct {
	// Counted is the last answer's Expired. The worker keeps those until now, since an answer can be lost.
	Counted []string
}

// Stock answers that.
type Stock struct {
	Offer carrier.Offer
	// Shims is as List in actors.Shims. Expired has the sessions whose leases have run out.
	Shims, Expired []string
}

func (t TakeStock) do(w *work) (Stock, error) {
	w.Shims.ForgetExpired(t.Counted)
	return Stock{Offer: w.Offer(), Shims: w.Shims.List(), Expired: w.Shims.Expired()}, nil
}
