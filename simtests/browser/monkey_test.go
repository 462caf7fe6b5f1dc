//go:build live && linux

package browser

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
)

var monkeySeed = flag.Uint64("seed", 0, "what the hurried person does; by default, something new each time")

// eyes notes what a person aims at. One who is slower than the page's guard has had time to look again.
const eyes = `
	window.aimed = [];
	window.ignored = 0;
	window.idOf = el => el?.closest(".stop")?.dataset.key.split(" ")[1] ?? el?.closest(".card")?.dataset.id;
	window.aimAt = (selector, pick) => {
		const centre = el => (box => [box.x + box.width / 2, box.y + box.height / 2])(el.getBoundingClientRect());
		const reachable = $$(selector).filter(el => el.contains(document.elementFromPoint(...centre(el))));
		const el = reachable[pick % reachable.length];
		if (el?.matches("button")) aimed.push(idOf(el));
		window.lookedAt = Date.now();
		return el ? centre(el) : [];
	};
	addEventListener("click", ({target}) => Date.now() - lookedAt > 450 && aimed.push(idOf(target)), true);
	new MutationObserver(() => ignored += Number(Boolean(find(".toasts", "ignored")))).observe($(".toasts"), {childList: true});`

func TestNothingIsAnsweredOrStoppedThatWasNotAimedAt(t *testing.T) {
	p := newPage(t)
	seed := *monkeySeed
	if seed == 0 {
		seed = rand.Uint64() //nolint:gosec // it is no secret
	}
	t.Logf("-seed %d", seed)
	root := p.Thread()
	p.signIn("")
	p.Run("%s", eyes)
	stream := func(n uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, n)) } //nolint:gosec // it is meant to be predictable
	stop := p.churn(root, stream(1))
	defer stop()

	const minMoves, minEach = 120, 4
	random := stream(2)
	hasMetAll := func() bool {
		return min(len(p.proxy.pathsEndingIn("/answer")), len(p.proxy.pathsEndingIn("/stop")), eval[int](p, `ignored`)) >= minEach
	}
	for moves := 0; moves < minMoves || !hasMetAll() && moves < 10*minMoves; moves++ {
		if moves%20 == 0 {
			p.visit([]string{"", "threads/" + root, "tree"}[moves/20%3])
		}
		p.hurry(random)
	}

	aimed := eval[[]string](p, `aimed.filter(Boolean)`)
	for _, path := range slices.Concat(p.proxy.pathsEndingIn("/answer"), p.proxy.pathsEndingIn("/stop")) {
		if !slices.Contains(aimed, filepath.Base(filepath.Dir(path))) {
			t.Errorf("nobody aimed at %s", path)
		}
	}
	if !hasMetAll() {
		t.Error("it has not answered, stopped and been ignored often enough to show anything")
	}
}

// hurry makes one move of a person who does not look twice.
func (p *page) hurry(random *rand.Rand) {
	dawdle := func() { time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond) }
	switch move := random.IntN(10); {
	case move < 6:
		at := eval[[]float64](p, `aimAt(".card button[value], .stop", %d)`, random.IntN(100))
		for nth := 1; len(at) > 0 && nth <= 1+move%2; nth++ {
			dawdle()
			p.ClickAt(at[0], at[1], nth)
		}
	case move < 8:
		if eval[bool](p, `($$(".card[data-status=pending] textarea").find(el => el.checkVisibility())?.focus(), document.activeElement.matches("textarea"))`) {
			for range 4 {
				dawdle()
				p.Type([]string{"ja", "ka", "jd", "js"}[random.IntN(4)])
			}
		}
	case move < 9:
		p.Press(browse.Escape)
		p.Type("jk"[random.IntN(2):][:1])
		p.Run(`aimed.push(idOf(document.activeElement))`)
		dawdle()
		p.Type("ad"[random.IntN(2):][:1])
	default:
		p.outwait()
	}
}

// churn makes requests, tasks and queued prompts come and go beneath a thread, until stop is called.
func (p *page) churn(root string, random *rand.Rand) (stop func()) {
	const maxLive = 5
	done, ctx := make(chan struct{}), p.T.Context()
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(time.Duration(100+random.IntN(500)) * time.Millisecond):
			}
			// Any of these may lose a race with the page, and be refused.
			state, _ := p.Tree(ctx, root)
			tasks := slices.DeleteFunc(state.Tasks, record.Task.IsClosed)
			requests := slices.DeleteFunc(state.Requests, record.Request.IsClosed)
			switch move := random.IntN(6); {
			case move == 0 && len(tasks) > 0:
				_, _ = p.Stop(ctx, tasks[random.IntN(len(tasks))].ID)
			case move == 1 && len(requests) > 0:
				_, _ = p.Answer(ctx, requests[random.IntN(len(requests))].ID, record.Verdict{Decision: record.Deny})
			case move == 2 && len(slices.DeleteFunc(state.Runs, record.Run.IsClosed)) < 2*maxLive:
				_, _ = p.Send(ctx, root, record.Send{Prompt: "hang"})
			case len(tasks) < maxLive:
				scripts := []string{"ask one; ask two; ask three", question + "; hang", "spawn A; return; spawn B; ask four"}
				_, _ = p.Delegate(ctx, root, record.Delegate{Task: scripts[random.IntN(len(scripts))], Title: "Help"})
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}
