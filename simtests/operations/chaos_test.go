//go:build live && linux

package operations

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file is what a soak does to the daemon.

const (
	// maxPause is between one thread's acts, and so bounds their number: 50 a second in all, on average.
	maxPause = 2 * time.Second
	// maxBacklog is how many live runs and tasks a family may have before it is given no more.
	maxBacklog = 5
	// maxLife is how long a daemon serves before it is killed.
	maxLife = 8 * time.Second
)

//nolint:gosec // any choice will do
func below[N int | time.Duration](n N) N { return rand.N(n) }

func oneOf[T any](choices ...T) T { return choices[below(len(choices))] }

// pause aims the next act, and waits for nothing. It reports whether to go on.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// act does one thing to a family, chosen at random.
func (s *soak) act(ctx context.Context, thread string) error {
	tree, err := s.client.Tree(ctx, thread)
	if err != nil {
		return err
	}
	s.acts.Add(1)
	work, requests, sessions := append(liveIDs(tree.Runs), liveIDs(tree.Tasks)...), liveIDs(tree.Requests), liveIDs(tree.Sessions)
	switch dice := below(100); {
	case dice < 3:
		return s.acknowledged(s.client.Stop(ctx, oneOf(thread, oneOf(tree.Threads...).ID)))
	case dice < 13 && len(work) > 0:
		id := oneOf(work...)
		s.stopped.Store(id, true)
		return s.acknowledged(s.client.Stop(ctx, id))
	case dice < 18 && len(sessions) > 0:
		session := oneOf(slices.DeleteFunc(tree.Sessions, record.Session.IsClosed)...)
		killInSession(session.PID, session.ID)
	case dice < 60 && len(requests) > 0:
		request := oneOf(slices.DeleteFunc(tree.Requests, record.Request.IsClosed)...)
		verdict := record.Verdict{Decision: oneOf(record.Allow, record.Deny)}
		if len(request.Questions) > 0 && verdict.Decision == record.Allow {
			verdict.Answers = map[string][]string{"answer": {"this"}}
		}
		return s.acknowledged(s.client.Answer(ctx, request.ID, verdict))
	case len(work) >= maxBacklog:
	case dice >= 90:
		task := s.task()
		return s.create(ctx, func(key client.Option) (record.Record, error) { return s.client.Delegate(ctx, thread, task, key) })
	default:
		send := s.send()
		return s.create(ctx, func(key client.Option) (record.Record, error) { return s.client.Send(ctx, thread, send, key) })
	}
	return nil
}

func (s *soak) wasToldToStop(id string) bool {
	_, was := s.stopped.Load(id)
	return was
}

func liveIDs[R record.Record](records []R) (ids []string) {
	for _, r := range records {
		if r.Live() {
			ids = append(ids, r.Head().ID)
		}
	}
	return ids
}

// send returns a prompt that no other run has. None needs more than answers to end.
func (s *soak) send() record.Send {
	script := oneOf("stream 10 100", "tool 2000", "ask ls", "ask ls; ask pwd", "many 3", "escape; ask ls", "fail no",
		delegation(s.task()), delegation(s.task()), oneOf("hang", "deaf; hang", "exit", `call ask_user {"question":"Which?"}`))
	send := record.Send{Prompt: fmt.Sprintf("%s; say run %d", script, s.serial.Add(1))}
	if strings.HasSuffix(script, "hang") {
		send.TimeoutSeconds = 1
	}
	return send
}

// task returns one whose result is a directive. The stub follows it in a wake, which shows each time that a provider is handed it.
func (s *soak) task() record.Delegate {
	script := oneOf("tool 100", "tool 100", "ask ls")
	if below(4) == 0 {
		script = delegation(s.task())
	}
	return record.Delegate{Title: "a task", Task: fmt.Sprintf(`%s; say "\x3b ask %s%d\x3b"`, script, heard, s.serial.Add(1))}
}

const heard = "heard-"

// delegation is the directive with which the stub delegates a task itself, and perhaps waits for it.
func delegation(task record.Delegate) string {
	task.WaitSeconds = oneOf(0, 5)
	return "call delegate_task " + strings.ReplaceAll(string(rig.Must(json.Marshal(task))), ";", `\u003b`)
}

// create repeats a command, under one key, until a daemon has replied to it.
func (s *soak) create(ctx context.Context, command func(key client.Option) (record.Record, error)) error {
	for key := client.IdempotencyKey(fmt.Sprint(s.serial.Add(1))); ; {
		err := s.acknowledged(command(key))
		if !s.isOutage(err) || !pause(ctx, 50*time.Millisecond) {
			return err
		}
	}
}

func (s *soak) acknowledged(r record.Record, err error) error {
	if err == nil {
		s.told.note(r)
	}
	return err
}

func (s *soak) isOutage(err error) bool {
	_, refused := errors.AsType[*record.Problem](err)
	return s.killsDaemon && err != nil && !refused
}

// killDaemon kills it and starts another, at times while the last one's processes are still dying.
func (s *soak) killDaemon() {
	s.Signal(os.Kill)
	killed := time.Now()
	s.kills++
	if s.kills%2 == 1 && !s.adopts {
		s.AwaitNoProcesses()
	} else if below(2) == 0 {
		s.Launch() // and kill this one as it recovers
		time.Sleep(below(100 * time.Millisecond))
		s.Signal(os.Kill)
	}
	s.Serve()
	if s.adopts {
		return
	}
	for _, r := range s.pending() {
		if r.Blocking && r.CreatedAt.Before(killed) {
			s.T.Errorf("%+v has outlived its daemon", r)
		}
	}
}
