package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/worker/standin"
)

// crew is a daemon with stand-ins for workers. A prompt names the misdeed that its session is to do, and any other asks.
type crew struct {
	*client.Client
	t   *testing.T
	ctx context.Context
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func startCrew(t *testing.T, misdeeds map[string]func(*standin.Session), workers ...string) crew {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	config := runtime.Config{DataDir: t.TempDir()}
	config.Workers.Listen = "127.0.0.1:0"
	daemon := must(runtime.Open(ctx, config))
	c := crew{daemon.Client(), t, ctx}
	var running sync.WaitGroup
	t.Cleanup(func() {
		c.Close()
		check(daemon.Close(ctx))
		cancel()
		running.Wait()
		must(runtime.Check(config.DataDir + "/reeve.db"))
	})
	for _, name := range workers {
		its := standin.Config{
			Join: must(c.AddWorker(ctx, name)).Join, Dir: t.TempDir(), Slots: 100,
			Answered: func(s *standin.Session) { s.Say(provider.TurnEnded{Status: record.Completed}) },
			Prompted: func(s *standin.Session, prompt provider.Prompt) {
				if do := misdeeds[prompt.Text]; do != nil {
					do(s)
				} else {
					s.Say(s.Request())
				}
			},
		}
		running.Go(func() { check(standin.Run(ctx, its)) })
		c.await(func() bool { return must(c.Worker(ctx, name)).Status == record.Ready })
	}
	return c
}

func (c crew) await(holds func() bool) {
	for !holds() {
		time.Sleep(2 * time.Millisecond) // the call fails once the context has ended
	}
}

// asking returns a thread, and its request.
func (c crew) asking(worker string) record.Request {
	thread := must(c.CreateThread(c.ctx, record.CreateThread{Cwd: c.t.TempDir(), Placement: record.Placement{Worker: worker}})).ID
	must(c.Send(c.ctx, thread, record.Send{Prompt: "ask"}))
	var tree record.State
	c.await(func() bool {
		tree = must(c.Tree(c.ctx, thread))
		return len(tree.Requests) > 0
	})
	return tree.Requests[0]
}

func (c crew) expectUnharmed(r record.Request) {
	c.t.Helper()
	must(c.Answer(c.ctx, r.ID, record.Verdict{Decision: record.Allow}))
	if run := must(c.Wait(c.ctx, r.Owner)).(record.Run); run.Status != record.Completed || run.Prompt != "ask" {
		c.t.Errorf("a bystander's run is %+v", run)
	}
}

func TestAWorkerThatIsMalformedEndsOnlyItsOwnSession(t *testing.T) {
	var victim string
	asks := func(change func(*provider.Asked)) func(*standin.Session) {
		return func(s *standin.Session) {
			asked := s.Request()
			change(&asked)
			s.Say(asked)
		}
	}
	says := func(facts ...provider.Fact) func(*standin.Session) {
		return func(s *standin.Session) { s.Say(facts...) }
	}
	misdeeds := map[string]func(*standin.Session){
		"an empty event":    says(nil),
		"an empty frame":    func(s *standin.Session) { s.Send(nil) },
		"a daemon's frame":  func(s *standin.Session) { s.Send(link.End{}) },
		"no frame":          func(s *standin.Session) { s.Send("hello") },
		"a huge frame":      func(s *standin.Session) { _, _ = s.Stream.Write([]byte(strings.Repeat("\xff", 20))) },
		"a gap":             func(s *standin.Session) { s.Batch(); s.Say(s.Request()) },
		"many small values": asks(func(a *provider.Asked) { a.Scopes = make([]string, 3<<20) }),
		"a status":          says(provider.TurnEnded{Status: record.Running}),
		"a kind of item":    says(provider.ItemStarted{Ref: "a", Kind: record.ItemSteer}),
		"a cost":            says(provider.Spent{Usage: record.Usage{CostUSD: math.Inf(1)}}),
		"a time":            says(provider.Limited{RateLimit: record.RateLimit{ResetsAt: time.Unix(1<<40, 0)}}),
		"an option for git": says(provider.Checkpointed{Checkpoint: record.Checkpoint{Tree: "--output=/x"}}),
		"bad JSON":          asks(func(a *provider.Asked) { a.Input = json.RawMessage("{") }),
		"trust":             asks(func(a *provider.Asked) { a.Kind = record.RequestTrust }),
		"a rule":            asks(func(a *provider.Asked) { a.Proposed = []record.Rule{{Effect: record.Allow, Command: "*"}} }),
		"words": asks(func(a *provider.Asked) {
			a.Subject.Commands = []provider.ShellCommand{{Words: []string{"ls"}, Known: 9}}
		}),
		"a long id": func(s *standin.Session) { s.Run = strings.Repeat("x", 1<<16); s.Say(provider.Busy{}) },
		"another's run": func(s *standin.Session) {
			s.Send(s.Batch(
				provider.Event{From: provider.Speaker{Run: s.Run}, Fact: provider.TurnEnded{Status: record.Completed}},
				provider.Event{From: provider.Speaker{Run: victim}, Fact: provider.TurnStarted{}}))
		},
		"an answer to nothing": func(s *standin.Session) { s.Send(link.Synced{}) },
		"a call twice": func(s *standin.Session) {
			for range 10_000 {
				s.Send(link.Call{Number: 1, Run: s.Run, Tool: "task_list"})
			}
		},
	}
	c := startCrew(t, misdeeds, "good", "bad")
	parent, beside := c.asking("good"), c.asking("bad")
	victim = parent.Owner
	for name := range misdeeds {
		task := must(c.Delegate(c.ctx, parent.Thread, record.Delegate{Task: name, Placement: record.Placement{Worker: "bad"}}))
		if got := must(c.Wait(c.ctx, task.ID)).(record.Task); got.Cause != record.CauseProviderExited || !strings.Contains(got.Error, "its shim") {
			t.Errorf("after %s, the task is %+v", name, got)
		}
	}
	c.expectUnharmed(parent)
	c.expectUnharmed(beside)
}

// intrude logs in with a worker's own credential, and then keeps to no protocol.
func (c crew) intrude(name string) (conn *nats.Conn, up string, heard *nats.Subscription) {
	join := must(carrier.ParseJoin(must(c.AddWorker(c.ctx, name)).Join))
	conn = must(nats.Connect((&url.URL{Scheme: "tls", Host: join.Address}).String(), nats.UserInfo(join.Name, join.Secret), nats.Secure(join.TLS()),
		nats.TLSHandshakeFirst(), nats.NoReconnect(), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))
	c.t.Cleanup(conn.Close)
	up, down := carrier.Subjects(name, must(conn.GetClientID()))
	return conn, up, must(conn.SubscribeSync(down))
}

func (c crew) greet(conn *nats.Conn, up string, heard *nats.Subscription, hello any) (welcome carrier.Welcome) {
	check(conn.Publish(up, must(json.Marshal(hello))))
	check(json.Unmarshal(must(heard.NextMsgWithContext(c.ctx)).Data, &welcome))
	return welcome
}

func TestAWorkerIsHeldToItsVersionItsSubjectsAndItsShare(t *testing.T) {
	c := startCrew(t, nil, "good")
	bystander := c.asking("good")

	conn, up, heard := c.intrude("newer")
	welcome := c.greet(conn, up, heard, map[string]any{"protocol": 99, "link": 1, "version": "v9.0.0", "slots": "another shape"})
	if refused := must(c.Worker(c.ctx, "newer")).Refused; welcome.ForNow || !strings.Contains(welcome.Refusal, `"v9.0.0"`) || refused != welcome.Refusal {
		t.Errorf("it was told %+v, and the list has %q", welcome, refused)
	}

	for _, subject := range []string{"up.good.>", "down.good.*", ">"} {
		conn, _, heard := c.intrude("spy" + strings.Repeat("y", len(subject)+strings.Count(subject, "*")))
		check(heard.Unsubscribe())
		must(conn.SubscribeSync(subject))
		if check(conn.Flush()); !errors.Is(conn.LastError(), nats.ErrPermissionViolation) {
			t.Errorf("subscribing to %s gave %v", subject, conn.LastError())
		}
	}
	conn, _, _ = c.intrude("forger")
	check(conn.Publish("up.good.1", nil))
	if check(conn.Flush()); !errors.Is(conn.LastError(), nats.ErrPermissionViolation) {
		t.Errorf("publishing as another gave %v", conn.LastError())
	}

	conn, up, heard = c.intrude("flood")
	hello := carrier.Hello{Protocol: carrier.Protocol, Link: link.Version, Installation: "a", Offer: carrier.Offer{Version: "a", Slots: 1}}
	if welcome := c.greet(conn, up, heard, hello); welcome.Refusal != "" {
		t.Fatal(welcome.Refusal)
	}
	mux := carrier.NewMux(carrier.Config{Publish: func(frame []byte) error { return conn.Publish(up, frame) }, Failed: func(error) {}})
	for mux.Err() == nil && c.ctx.Err() == nil {
		mux.Ping(0)
	}
	if got := must(c.Worker(c.ctx, "flood")); got.Status != record.Away {
		t.Errorf("one that floods is %+v", got)
	}
	c.expectUnharmed(bystander)
}
