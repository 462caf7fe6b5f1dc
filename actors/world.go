package actors

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// No method in this file may wait for more than a few small files, and no callback may be run before the call that took it returns.

// Clock tells the time.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f after d, unless cancel is called first.
	AfterFunc(d time.Duration, f func()) (cancel func())
}

// Store keeps the records. Commits and loads complete in the order of their calls.
type Store interface {
	// LiveFamilies lists the families that have live records. It is called once, at the start, and may block.
	LiveFamilies() ([]string, error)
	// Commit calls done once the commit is durable. After one has failed, all fail.
	Commit(commit *record.Commit, done func(error))
	// Load gives a family's threads, their live records uncut, and last the latest
	// message of each running run; or an empty state if there is no such family.
	Load(family string, done func(record.State, error))
	// Pending gives the pending requests and their threads, as they are once all earlier commits are durable, or later.
	Pending(done func(record.State, error))
}

// Observer is told what no commit shows. It is called from many actors at once.
type Observer interface {
	// Actors changes the count of those of one kind: a record's, "root", "ledger" or "auditor".
	Actors(kind string, change int)
	ActorFailed(kind string)
	// AnswerMoot says that an answer is not to be written after all, since the provider has withdrawn its request.
	AnswerMoot(request string)
	// Orphaned says that a pending request has no living owner, which is a bug. It is about to be ended.
	Orphaned(request record.Request)
}

// Launcher starts providers.
type Launcher interface {
	// Tools says how a session's provider reaches Reeve's own tools.
	Tools(session string) provider.Tools
	// Survey looks at what the provider of this name would read, if it started now in this directory.
	Survey(name, cwd, conversation string) provider.Findings
	Launch(launch Launch, watcher Watcher) (Process, provider.Codec, error)
}

// Launch says which provider to start, and for whom.
type Launch struct {
	Provider string
	Thread   string
	provider.Open
}

// Process is a provider and all its descendants.
type Process interface {
	// Credit allows one more call of the watcher's Read.
	Credit()
	// Write queues lines for the provider's input. If written is not nil, it is
	// called once they have all been written, and not at all if that fails.
	Write(lines [][]byte, written func())
	// Stderr returns the end of what the provider has written there.
	Stderr() string
	// Close kills the provider and all its descendants. It may be called repeatedly.
	Close()
}

// Watcher hears what a Process does, in this order.
type Watcher interface {
	// Started gives the provider's process id, unless it could not be started.
	Started(pid int)
	// Read gives whole lines of output, which the watcher may keep.
	Read(lines [][]byte)
	// Exited follows the last line, and says why there are no more.
	Exited(reason string)
	// Gone says that every descendant is dead too, and that nothing more will be written.
	Gone()
}
