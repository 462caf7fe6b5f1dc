package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Unless it says so, no method in this file may wait, and no callback may be run before the call that took it returns.

// Clock tells the time.
type Clock interface {
	Now() time.Time
	// Awake is the time since some fixed moment, less any for which the machine has slept.
	Awake() time.Duration
	// AfterFunc calls f once Awake has advanced by d, unless cancel is called first.
	AfterFunc(d time.Duration, f func()) (cancel func())
}

// Store keeps the records. Commits and loads complete in the order of their calls.
type Store interface {
	// LiveFamilies lists the families that have live records. It is called once, at the start, and may block.
	LiveFamilies() ([]string, error)
	// Rules lists those for all threads, oldest first. It too is called once, and may block.
	Rules() ([]record.Rule, error)
	// Commit calls done once the commit is durable. After one has failed, all fail.
	Commit(commit *journal.Commit, done func(error))
	// Load gives an empty family if there is none of that name.
	Load(family string, done func(journal.Family, error))
	// Pending gives the live sessions, the pending requests and their threads, as they are once all earlier commits are durable, or later.
	Pending(done func(record.State, error))
}

// Observer is told what no commit shows. It is called from many actors at once.
type Observer interface {
	// Actors changes the count of those of one kind: a record's, "root", "ledger" or "auditor".
	Actors(kind string, change int)
	ActorFailed(kind string)
	// Adopted says that a session has outlasted a daemon, and that this one has caught up with it.
	Adopted()
	// AnswerMoot says that an answer is not to be written after all, since the provider has withdrawn its request.
	AnswerMoot(request string)
	// Orphaned says that a pending request has no living owner, which is a bug. It is about to be ended.
	Orphaned(request record.Request)
}

// Shims starts, finds and ends the shims of one machine, each of which runs one session's provider.
type Shims interface {
	// List names the sessions that have a shim, or what a killed one has left. It reads a directory, and waits for no shim.
	List() []string
	// IsRunning reports whether a session's shim could be connected to. It too waits for none.
	IsRunning(session string) bool
	// Survey looks at what a provider would read, if it started now.
	Survey(survey Survey, done func(provider.Findings))

	Launch(launch Launch, watcher Watcher) Link
	Connect(session string, watcher Watcher) Link

	// End ends a shim and all that is or was beneath it, whether or not that cooperates, with the
	// kill grace if it does. Once they are dead it calls gone, unless that is nil. It may be called repeatedly.
	End(session string, gone func())
	// Kill is End without the grace, and cuts short that of one that is under way.
	Kill(session string)
}

// Workers reaches the shims on other machines. On one that is away, a link breaks at once, and nothing else is done or
// called back. The tree is told that it is away before any of that, and before the links that it had are broken.
type Workers interface {
	// Present names those that are not away.
	Present() []string
	Shims(worker string) Shims
}

// Survey says which provider, in which directory, and with which variables added.
type Survey struct {
	Provider, Cwd, Conversation string
	Env                         []string
	Worktree                    record.Worktree // that the directory is in, if any
}

// Launch says which provider to start, and for whom.
type Launch struct {
	Provider string
	Thread   string
	provider.Open
}

// Link is the daemon's end of a link to a shim.
type Link interface {
	// Send queues a frame. The outbox and the shim's own limits bound how many there can be.
	Send(frame link.Down)
	// Close closes the link, after the frames that are queued.
	Close()
}

// Watcher hears what comes by a Link. Broke or Unreachable is the last call.
type Watcher interface {
	Received(frame link.Up)
	// Broke says that the link is gone, though the shim may not be.
	Broke()
	// Unreachable says that no other link would do better.
	Unreachable(reason string)
}

// Tools serves Reeve's own tools to agents.
type Tools interface {
	// Call gives done the result. A call that is repeated, as after a restart, has its effect once.
	Call(caller command.Caller, call link.Call, done func(link.Result)) (cancel func())
}
