package ledger

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Limits that are not settings.
const (
	// maxQueue is how many runs may wait on one thread.
	maxQueue = 1000
	// maxOpen is how many subagents, requests and items one session may have open at once, and maxPending how many
	// requests a family may. A Stop closes them all in one transaction, for which every other thread waits.
	maxOpen    = 25_000
	maxPending = 10_000
	// maxSteering is the size of the messages that a turn has yet to take, in bytes. Past that, one is queued as a run.
	maxSteering = 8 << 20
	// maxOutput is how much a provider may have stored from one prompt to the next, in bytes, so
	// that one that runs wild does not fill the disk. An event counts as eventCost, beside its text.
	maxOutput = 1 << 30
	eventCost = 512
	// maxFamily is how many threads a family may have.
	maxFamily = 10_000
	// maxTask is the size of a task, and of a later message to its child, in bytes.
	maxTask = 256 << 10
	// maxQuestions is how many questions that block nothing may wait on one thread.
	maxQuestions = 100
	// maxGrants is how many scopes may be allowed for one session. Past that, allow_session is not offered.
	maxGrants = 10_000
	// maxRules is how many rules there may be for all threads, and maxFamilyRules for one family.
	maxRules       = 10_000
	maxFamilyRules = 100
	// maxFences is how many stopped runs and subagents a process may gather before a new one takes its next prompt.
	maxFences = 1000
	// maxFailures is how often a session is opened afresh for one run after Reeve's own failures, or for one wake that is never read.
	maxFailures = 3
	// maxTitle is the length of an item's or a subagent's title, in bytes.
	maxTitle = record.MaxItemTitle
	// maxName is the length of a thread's title, model and conversation, in characters.
	maxName = 200
	// maxText is the size of an error, and of all that an answer says, in bytes.
	maxText = 16 << 10
	// maxSteps is how many of a plan's steps its item lists apart from its text, and maxStep the size of each, in bytes.
	maxSteps = 100
	maxStep  = 500
	// maxTimeout is a run's or a task's, in seconds.
	maxTimeout = 365 * 24 * 60 * 60
	// maxYear is the last that RFC 3339 can write.
	maxYear = 9999
)

// Limits are the settings that the ledger needs.
type Limits struct {
	MaxSessions     int // on the daemon's own machine
	DetachGrace     time.Duration
	MaxTaskDepth    int
	IdleTimeout     time.Duration
	SubagentSilence time.Duration
}
