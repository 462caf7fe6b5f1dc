// Package tools is what Reeve's tools do for agents.
//
// It owns what a caller may reach: its thread's descendants, and nothing else. No tool answers a request.
package tools

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/abridge"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// Server implements actors.Tools.
type Server struct {
	*clerk.Clerk
	ready chan struct{}

	mu           sync.Mutex
	reported     map[reading]bool
	keptReported int // how many of those were pending when they were last looked at
}

// New returns a server that holds its calls until Serve.
func New(c *clerk.Clerk) *Server {
	return &Server{Clerk: c, ready: make(chan struct{}), reported: map[reading]bool{}}
}

// Serve gives the clerk its tree, which may have brought calls as it started.
func (s *Server) Serve(tree *actors.Tree) {
	s.Tree = tree
	close(s.ready)
}

// call is one call from an agent.
type call struct {
	*Server
	link.Call
	ctx    context.Context // ends once nobody is listening for the result
	caller command.Caller
	key    string // the same each time that its caller brings it
	thread record.Thread
	// completes is the task whose result the caller will have whole, once it has this one.
	completes string
}

// Call implements actors.Tools.
func (s *Server) Call(caller command.Caller, made link.Call, done func(link.Result)) (cancel func()) {
	ctx, cancel := context.WithCancel(context.Background())
	c := &call{Server: s, Call: made, ctx: ctx, caller: caller, key: strconv.FormatUint(made.Number, 10)}
	go func() {
		defer cancel()
		result := c.result()
		done(link.Result{Call: made.Number, Content: result.Content, Failed: result.Failed, Task: c.completes})
	}()
	return cancel
}

func (c *call) result() record.ToolResult {
	out, err := c.do()
	if err != nil {
		out = c.Problem(err)
	}
	// This cuts any record that its tool has not already made to fit.
	return record.ToolResult{Content: abridge.Record(out, maxResult), Failed: err != nil}
}

func (c *call) do() (_ any, err error) {
	// The shim would bring the call to each daemon in turn.
	defer func() {
		if reason := recover(); reason != nil {
			c.Logger.Error("a tool failed", "tool", c.Tool, "panic", reason, "stack", string(debug.Stack()))
			err = record.Unavailable.Errorf("Reeve failed on this call; its log has the details")
		}
	}()
	select {
	case <-c.ready:
	case <-c.Stopped:
		return nil, desk.ErrStopped
	}
	if err := clerk.CheckEncoding(c.Arguments); err != nil {
		return nil, err
	}
	c.thread, err = c.Thread(c.caller.Thread)
	if err != nil {
		return nil, err
	}
	for _, t := range catalog() {
		if t.Name == c.Tool {
			return t.do(c)
		}
	}
	return nil, record.Unsupported.Errorf("this Reeve no longer has the tool %.100q", c.Tool)
}

// once has a call's command take effect once, however often the shim brings the call.
func (c *call) once(do func(command.Command) (command.Reply, error)) (command.Reply, error) {
	return c.Once(cmp.Or(c.caller.Session, c.caller.Thread+"/tools"), c.key, c.Tool, func(key command.Idempotency) (command.Reply, error) {
		return do(command.Command{Caller: c.caller, Idempotency: key})
	})
}

func (c *call) submit(thread record.Thread, intent command.Intent) (command.Reply, error) {
	return c.once(func(cmd command.Command) (command.Reply, error) {
		cmd.Intent = intent
		return c.Submit(thread, cmd)
	})
}

// descendant returns a thread beneath the caller's. Any other does not exist, as far as the caller can tell.
func (c *call) descendant(id string) (record.Thread, error) {
	thread, err := c.Thread(id)
	within := false
	if err == nil && thread.ID != c.thread.ID {
		within, err = c.Store.Within(thread.ID, c.thread.ID)
	}
	if !within && (err == nil || errors.Is(err, record.NotFound)) {
		err = record.NotFound.Errorf("no thread %.100q was delegated from this one: use a task's child_thread, which task_list shows", id)
	}
	return thread, err
}

// task returns a task of the caller's thread, or of one beneath it.
func (c *call) task(id string) (record.Task, error) {
	task, err := desk.Find[record.Task](c.Desk, record.KindTask, id)
	if err == nil {
		_, err = c.descendant(task.ChildThread)
	}
	if errors.Is(err, record.NotFound) {
		err = record.NotFound.Errorf("no task %.100q was delegated from this thread: task_list shows those that were", id)
	}
	return task, err
}
